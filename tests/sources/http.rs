//! A private repository, served on loopback by git's own CGI program.

use std::{
    io::{BufRead, BufReader, Read, Write},
    net::{TcpListener, TcpStream},
    process::{Command, Stdio},
    thread,
};

use super::*;
use crate::common::assert_contains;

/// `me:hunter2`.
const AUTHORIZATION: &str = "Basic bWU6aHVudGVyMg==";

/// Gives the host and port. Paths below `/plain` are served as files, with no git behind them.
fn serve(sandbox: &Sandbox) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let (address, root, variables) = (listener.local_addr().unwrap(), sandbox.root.clone(), sandbox.variables.clone());
    thread::spawn(move || listener.incoming().flatten().for_each(|stream| answer(&stream, &root, &variables)));
    address.to_string()
}

fn answer(mut stream: &TcpStream, root: &Path, variables: &BTreeMap<String, String>) {
    let mut reader = BufReader::new(stream);
    let head: Vec<String> = reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let header = |name: &str| head.iter().find_map(|line| line.strip_prefix(name)?.strip_prefix(": ")).unwrap_or("");
    let mut body = vec![0; header("Content-Length").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let request: Vec<&str> = head[0].split(' ').collect();
    let (path, query) = request[1].split_once('?').unwrap_or((request[1], ""));
    let (status, rest) = if header("Authorization") != AUTHORIZATION {
        ("401 Unauthorized", b"WWW-Authenticate: Basic realm=\"kit\"\r\n\r\n".to_vec())
    } else if let Some(file) = path.strip_prefix("/plain/") {
        fs::read(root.join(file))
            .map_or(("404 Not Found", b"\r\n".to_vec()), |bytes| ("200 OK", [b"\r\n", &bytes[..]].concat()))
    } else {
        let mut backend = Command::new("git");
        backend.arg("http-backend").env_clear().envs(variables).env("GIT_PROJECT_ROOT", root).envs([
            ("GIT_HTTP_EXPORT_ALL", "1"),
            ("REQUEST_METHOD", request[0]),
            ("PATH_INFO", path),
            ("QUERY_STRING", query),
            ("CONTENT_TYPE", header("Content-Type")),
            ("GIT_PROTOCOL", header("Git-Protocol")),
        ]);
        let mut backend = backend.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        backend.stdin.take().unwrap().write_all(&body).unwrap();
        ("200 OK", backend.wait_with_output().unwrap().stdout)
    };
    let _ = stream.write_all(&[format!("HTTP/1.1 {status}\r\nConnection: close\r\n").as_bytes(), &rest].concat());
}

#[test]
fn uses_the_users_credential_and_stores_none() {
    let sandbox = Sandbox::new();
    let (upstream, host) = (Upstream::new(&sandbox, "kit", &["pdf"]), serve(&sandbox));
    for credential in ["", "me:hunter3@"] {
        let ran = sandbox.run(&["install", &format!("http://{credential}{host}/kit")]);
        assert_contains(&ran.stderr, "needs a credential");
        assert!(ran.code == 1 && !ran.stderr.contains("hunter"));
    }
    for scope in [&[][..], &["--project"]] {
        let ran = sandbox.run(&[&["install", &format!("http://me:hunter2@{host}/kit")], scope].concat());
        assert!(ran.code == 0 && !(ran.stdout + &ran.stderr).contains("hunter2"));
    }
    assert!(!holds(&sandbox.root, "hunter2"));

    upstream.change("pdf", "first", "updated");
    assert_contains(troubled(&sandbox, &["update"])["sources"][0]["error"]["message"].as_str().unwrap(), "credential");
    sandbox.write("home/.gitconfig", "[credential]\nhelper = store\n");
    sandbox.write("home/.git-credentials", format!("http://me:hunter2@{host}\n"));
    assert_eq!(statuses(&sandbox.json(&["update"])), ["pdf updated"]);
}

#[test]
fn installs_from_a_server_of_plain_files() {
    let sandbox = Sandbox::new();
    Upstream::new(&sandbox, "kit", &["pdf"]).git(&["update-server-info"]);
    let url = format!("http://me:hunter2@{}/plain/kit/.git", serve(&sandbox));
    assert_eq!(statuses(&sandbox.json(&["install", &url])), ["pdf installed"]);
}
