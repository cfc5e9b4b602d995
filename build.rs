fn main() {
    // The bundled skills are compiled in, and cargo does not see what the macro reads.
    println!("cargo:rerun-if-changed=skills");
    if std::env::var_os("CARGO_FEATURE_NODE").is_some() {
        napi_build::setup();
    }
}
