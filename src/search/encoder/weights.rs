//! Tensors from a safetensors file, read piece by piece. Nine tenths of a multilingual model is its table of
//! tokens, of which a text needs a few rows; and a mapped file that is cut short would kill the host.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use candle_core::{DType, Device, Result, Tensor, bail};
use safetensors::tensor::{Metadata, TensorInfo};

const MAX_HEADER_BYTES: u64 = 16 << 20;

pub struct Weights {
    path: PathBuf,
    data_at: u64,
    metadata: Metadata,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let (mut file, mut length) = (open(path)?, [0; 8]);
        file.read_exact(&mut length)?;
        let length = u64::from_le_bytes(length).min(MAX_HEADER_BYTES);
        let mut header = Vec::new();
        (&mut file).take(length).read_to_end(&mut header)?;
        let metadata: Metadata = serde_json::from_slice(&header).map_err(candle_core::Error::msg)?;
        if file.metadata()?.len() < 8 + length + metadata.data_len() as u64 {
            bail!("it is cut short");
        }
        Ok(Self { path: path.to_owned(), data_at: 8 + length, metadata })
    }

    pub fn tensor(&self, name: &str) -> Result<Tensor> {
        let info = self.info(name)?;
        let (start, end) = info.data_offsets;
        self.read(info, &[start], end - start, &info.shape)
    }

    pub fn rows(&self, name: &str, rows: &[u32]) -> Result<Tensor> {
        let info = self.info(name)?;
        let &[height, width] = &info.shape[..] else { bail!("{name} is not a table") };
        if rows.iter().any(|row| *row as usize >= height) {
            bail!("the tokenizer knows more tokens than {name} has");
        }
        let row_bytes = width * info.dtype.bitsize() / 8;
        let starts: Vec<usize> = rows.iter().map(|row| info.data_offsets.0 + *row as usize * row_bytes).collect();
        self.read(info, &starts, row_bytes, &[rows.len(), width])
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        let found = ["", "bert.", "roberta."].iter().find_map(|prefix| self.metadata.info(&format!("{prefix}{name}")));
        found.ok_or_else(|| candle_core::Error::msg(format!("it has no tensor {name}")))
    }

    fn read(&self, info: &TensorInfo, starts: &[usize], length: usize, shape: &[usize]) -> Result<Tensor> {
        let (mut file, mut bytes) = (open(&self.path)?, vec![0; starts.len() * length]);
        for (start, piece) in starts.iter().zip(bytes.chunks_mut(length.max(1))) {
            file.seek(SeekFrom::Start(self.data_at + *start as u64))?;
            file.read_exact(piece)?;
        }
        Tensor::from_raw_buffer(&bytes, info.dtype.try_into()?, shape, &Device::Cpu)?.to_dtype(DType::F32)
    }
}

fn open(path: &Path) -> Result<File> {
    crate::disk::open(path).map(|(file, _)| file).map_err(candle_core::Error::msg)
}
