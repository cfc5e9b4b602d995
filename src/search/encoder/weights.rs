//! Tensors from a safetensors file, read piece by piece. Nine tenths of a multilingual model is its table of
//! tokens, of which a text needs a few rows; and a mapped file that is cut short would kill the host.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::{Path, PathBuf},
};

use half::{bf16, f16};
use ndarray::{Array1, Array2};
use safetensors::tensor::{Dtype, Metadata, TensorInfo};

pub type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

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
        let metadata: Metadata = serde_json::from_slice(&header)?;
        if file.metadata()?.len() < 8 + length + metadata.data_len() as u64 {
            return Err("it is cut short".into());
        }
        Ok(Self { path: path.to_owned(), data_at: 8 + length, metadata })
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        self.whole(name, &[length]).map(Array1::from)
    }

    pub fn matrix(&self, name: &str, height: usize, width: usize) -> Result<Array2<f32>> {
        Ok(Array2::from_shape_vec((height, width), self.whole(name, &[height, width])?)?)
    }

    /// Some rows of a table of any height.
    pub fn rows(&self, name: &str, rows: &[u32], width: usize) -> Result<Array2<f32>> {
        let info = self.info(name)?;
        if !matches!(info.shape[..], [height, found] if found == width && rows.iter().all(|row| height > *row as usize))
        {
            return Err(misshapen(name, info));
        }
        let row_bytes = width * info.dtype.bitsize() / 8;
        let starts: Vec<usize> = rows.iter().map(|row| info.data_offsets.0 + *row as usize * row_bytes).collect();
        Ok(Array2::from_shape_vec((rows.len(), width), self.read(info, &starts, row_bytes)?)?)
    }

    fn whole(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        let info = self.info(name)?;
        let (start, end) = info.data_offsets;
        if info.shape == shape { self.read(info, &[start], end - start) } else { Err(misshapen(name, info)) }
    }

    fn info(&self, name: &str) -> Result<&TensorInfo> {
        let found = ["", "bert.", "roberta."].iter().find_map(|prefix| self.metadata.info(&format!("{prefix}{name}")));
        found.ok_or_else(|| format!("it has no tensor {name}").into())
    }

    fn read(&self, info: &TensorInfo, starts: &[usize], length: usize) -> Result<Vec<f32>> {
        let (mut file, mut bytes) = (open(&self.path)?, vec![0; starts.len() * length]);
        for (start, piece) in starts.iter().zip(bytes.chunks_mut(length.max(1))) {
            file.seek(SeekFrom::Start(self.data_at + *start as u64))?;
            file.read_exact(piece)?;
        }
        Ok(match info.dtype {
            Dtype::F32 => numbers(&bytes, f32::from_le_bytes),
            Dtype::F16 => numbers(&bytes, |number| f16::from_le_bytes(number).to_f32()),
            Dtype::BF16 => numbers(&bytes, |number| bf16::from_le_bytes(number).to_f32()),
            other => return Err(format!("its numbers are {other:?}, and not F32, F16 or BF16").into()),
        })
    }
}

fn numbers<const BYTES: usize>(bytes: &[u8], read: impl Fn([u8; BYTES]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

fn misshapen(name: &str, info: &TensorInfo) -> Box<dyn std::error::Error + Send + Sync> {
    format!("{name} has the shape {:?}, which does not fit the model's settings or tokenizer", info.shape).into()
}

fn open(path: &Path) -> Result<File> {
    Ok(crate::disk::open(path)?.0)
}
