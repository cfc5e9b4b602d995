fn main() {
    std::process::exit(repertoire_core::cli::main(std::env::args_os().skip(1), None));
}
