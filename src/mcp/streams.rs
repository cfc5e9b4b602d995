//! Stdin and stdout for the server, with no more hand-offs between threads than are needed.

use std::{
    io::{self, BufRead, Read, Write},
    pin::Pin,
    task::{Context, Poll},
    thread,
};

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
            let mut line = Vec::new();
            let length = io::stdin().lock().take(json::MAX_REQUEST_BYTES as u64).read_until(b'\n', &mut line);
            json::mend_surrogates(&mut line);
            if !matches!(length, Ok(1..)) || runtime.block_on(writer.write_all(&line)).is_err() {
                return;
            }
        }
    });
    reader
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
