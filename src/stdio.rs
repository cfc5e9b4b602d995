//! `--io`: one JSON request a line in, one JSON reply a line out.

use std::io::{self, BufRead, BufWriter, Write};

use serde::Serialize;
use serde_json::Value;

use crate::{
    cancel::Cancel,
    error::Result,
    json::{self, MAX_REQUEST_BYTES},
    ops::{Library, Reply},
    text,
};

#[derive(Serialize)]
struct Line {
    id: Value,
    #[serde(flatten)]
    reply: Reply,
}

/// Serves until the input ends. A request without an `id` gets no reply; a line that is no request gets one with a null id.
pub fn serve(library: &Library, mut input: impl BufRead, output: impl Write) -> io::Result<()> {
    let mut output = BufWriter::with_capacity(64 << 10, output);
    while let Some(line) = json::read_line(&mut input)? {
        let is_cut = line.len() > MAX_REQUEST_BYTES + 1 && !line.ends_with(b"\n");
        let (id, reply) = match if is_cut { Err(json::request_too_large()) } else { read_request(&line) } {
            Ok(None) => continue,
            Ok(Some(request)) => (
                request.as_object().map_or(Some(Value::Null), |request| request.get("id").cloned()),
                library.answer(request, Cancel::default()),
            ),
            Err(error) => (Some(Value::Null), Err(error).into()),
        };
        if let Some(id) = id {
            serde_json::to_writer(&mut output, &Line { id, reply })?;
            output.write_all(b"\n")?;
            output.flush()?;
        }
        if is_cut {
            input.skip_until(b'\n')?;
        }
    }
    Ok(())
}

fn read_request(line: &[u8]) -> Result<Option<Value>> {
    let line = text::decode(line)?;
    Some(line.trim()).filter(|line| !line.is_empty()).map(json::parse_request).transpose()
}
