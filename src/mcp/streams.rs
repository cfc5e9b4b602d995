//! Stdin and stdout for the server, with no more hand-offs between threads than are needed.

use std::{
    io::{self, BufRead, Read, Write},
    pin::Pin,
    task::{Context, Poll},
    thread,
};

use serde::Deserialize;
use tokio::{
    io::{AsyncRead, AsyncWrite, AsyncWriteExt},
    runtime::Handle,
};

use crate::json;

const BUFFER_BYTES: usize = 1 << 20;

/// Stdin with its JSON mended, since a request that does not parse would never be answered.
pub(super) fn input() -> impl AsyncRead + Send + Unpin {
    let ((reader, mut writer), runtime) = (tokio::io::duplex(BUFFER_BYTES), Handle::current());
    thread::spawn(move || {
        loop {
            let Ok(Some(line)) = next_request(&mut io::stdin().lock()) else { return };
            if runtime.block_on(writer.write_all(&line)).is_err() {
                return;
            }
        }
    });
    reader
}

/// The next line that is within the limits. Any other is refused here, where the limit has a name.
fn next_request(input: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    #[derive(Deserialize)]
    struct Addressed {
        id: rmcp::model::RequestId,
    }
    while let Some(line) = json::read_line(input)? {
        let Err(error) = json::check_size(&line) else { return Ok(Some(line)) };
        // The id may stand last. What comes before it is skipped, and not kept.
        let is_cut = !line.ends_with(b"\n");
        let whole = Read::chain(&line[..], input.take(if is_cut { u64::MAX } else { 0 }));
        let id = Addressed::deserialize(&mut serde_json::Deserializer::from_reader(whole)).ok().map(|found| found.id);
        let error = rmcp::ErrorData::invalid_request(error.to_string(), None);
        writeln!(io::stdout().lock(), "{}", serde_json::json!({ "jsonrpc": "2.0", "id": id, "error": error }))?;
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
    Ok(None)
}

/// Stdout, written in place: while the client does not read, there is nothing useful to do.
pub(super) struct Output;

impl AsyncWrite for Output {
    fn poll_write(self: Pin<&mut Self>, _: &mut Context<'_>, bytes: &[u8]) -> Poll<io::Result<usize>> {
        Poll::Ready(io::stdout().write_all(bytes).map(|()| bytes.len()))
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(io::stdout().flush())
    }

    fn poll_shutdown(self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_flush(context)
    }
}
