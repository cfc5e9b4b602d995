//! The BERT and XLM-RoBERTa encoders, for one text at a time, which needs no padding and no mask.

use std::path::Path;

use candle_core::{CpuStorage, InplaceOp2, Layout, Module, Result, Tensor, bail};
use candle_nn::{LayerNorm, ops::softmax_last_dim};
use serde::Deserialize;

use super::{model::unusable, product::side_by_side, weights::Weights};

const TOKENS: &str = "embeddings.word_embeddings.weight";
/// As many outputs as the kernels compute at once.
const PANEL: usize = 16;

#[derive(Deserialize)]
pub struct Config {
    #[expect(dead_code, reason = "parsed to refuse any other")]
    hidden_act: Activation,
    model_type: Kind,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f64,
    #[serde(default)]
    pad_token_id: usize,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
enum Activation {
    Gelu,
}

#[derive(Deserialize, PartialEq)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Bert,
    Roberta,
    XlmRoberta,
}

pub struct Bert {
    weights: Weights,
    /// What is added to the token at each position.
    positions: Tensor,
    norm: LayerNorm,
    layers: Vec<Layer>,
    heads: usize,
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    attended: Dense,
    attended_norm: LayerNorm,
    widen: Dense,
    narrow: Dense,
    norm: LayerNorm,
}

impl Bert {
    pub fn load(config: Config, path: &Path) -> crate::error::Result<Self> {
        Weights::open(path).and_then(|weights| Self::new(&config, weights)).map_err(|error| unusable(path, error))
    }

    fn new(config: &Config, weights: Weights) -> Result<Self> {
        let pair = |name: &str| {
            Result::Ok((weights.tensor(&format!("{name}.weight"))?, weights.tensor(&format!("{name}.bias"))?))
        };
        let norm = |name: &str| pair(name).map(|(weight, bias)| LayerNorm::new(weight, bias, config.layer_norm_eps));
        let layers = (0..config.num_hidden_layers).map(|layer| {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let dense = |part: &str| pair(&name(part)).and_then(Dense::new);
            Ok(Layer {
                query: dense("attention.self.query")?,
                key: dense("attention.self.key")?,
                value: dense("attention.self.value")?,
                attended: dense("attention.output.dense")?,
                attended_norm: norm(&name("attention.output.LayerNorm"))?,
                widen: dense("intermediate.dense")?,
                narrow: dense("output.dense")?,
                norm: norm(&name("output.LayerNorm"))?,
            })
        });
        let first = if config.model_type == Kind::Bert { 0 } else { config.pad_token_id + 1 };
        let positions = weights.tensor("embeddings.position_embeddings.weight")?;
        let positions = positions.narrow(0, first, positions.dim(0)?.saturating_sub(first))?;
        Ok(Self {
            positions: positions.broadcast_add(&weights.rows("embeddings.token_type_embeddings.weight", &[0])?)?,
            norm: norm("embeddings.LayerNorm")?,
            layers: layers.collect::<Result<_>>()?,
            heads: config.num_attention_heads,
            weights,
        })
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.dims()[0]
    }

    pub fn encode(&self, tokens: &[u32], mean_pooling: bool) -> Result<Vec<f32>> {
        let placed = (self.weights.rows(TOKENS, tokens)? + self.positions.narrow(0, 0, tokens.len())?)?;
        let mut states = self.norm.forward(&placed)?;
        for (number, layer) in self.layers.iter().enumerate() {
            let is_first_enough = !mean_pooling && number + 1 == self.layers.len();
            let wanted = states.narrow(0, 0, if is_first_enough { 1 } else { tokens.len() })?;
            states = layer.forward(&wanted, &states, self.heads)?;
        }
        states.mean(0)?.to_vec1()
    }
}

impl Layer {
    /// The next states of the `wanted` tokens, each of which attends to `all`.
    fn forward(&self, wanted: &Tensor, all: &Tensor, heads: usize) -> Result<Tensor> {
        let by_head = |states: Tensor| states.reshape((states.dim(0)?, heads, ()))?.transpose(0, 1);
        let scale = (heads as f64 / all.dim(1)? as f64).sqrt();
        let query = by_head((self.query.forward(wanted)? * scale)?)?;
        let scores = side_by_side(&query, &by_head(self.key.forward(all)?)?.t()?)?;
        let attention = softmax_last_dim(&scores.reshape((wanted.dim(0)?, heads, ()))?)?.transpose(0, 1)?;
        let mixed = side_by_side(&attention, &by_head(self.value.forward(all)?)?)?;
        let states = self.attended_norm.forward(&(self.attended.forward(&mixed)? + wanted)?)?;
        let wide = self.widen.forward_with(&states, gelu)?;
        self.norm.forward(&(self.narrow.forward(&wide)? + states)?)
    }
}

struct Dense {
    /// In panels of a few outputs each (panel, input, output), so that a product reads it from start to end.
    weight: Tensor,
    bias: Tensor,
}

impl Dense {
    fn new((weight, bias): (Tensor, Tensor)) -> Result<Self> {
        let (outputs, inputs) = weight.dims2()?;
        let panel = if outputs.is_multiple_of(PANEL) { PANEL } else { outputs };
        Ok(Self { weight: weight.reshape(((), panel, inputs))?.t()?.contiguous()?, bias })
    }

    fn forward(&self, states: &Tensor) -> Result<Tensor> {
        self.forward_with(states, |value| value)
    }

    fn forward_with(&self, states: &Tensor, activate: impl Fn(f32) -> f32) -> Result<Tensor> {
        let product = side_by_side(&states.broadcast_left(self.weight.dim(0)?)?, &self.weight)?;
        product.inplace_op2(&self.bias, &AddBias(activate))?;
        Ok(product)
    }
}

/// Adds the bias and activates, in one pass that the compiler turns into vector instructions.
struct AddBias<F>(F);

impl<F: Fn(f32) -> f32> InplaceOp2 for AddBias<F> {
    fn name(&self) -> &'static str {
        "add-bias"
    }

    fn cpu_fwd(&self, rows: &mut CpuStorage, _: &Layout, bias: &CpuStorage, _: &Layout) -> Result<()> {
        let (CpuStorage::F32(rows), CpuStorage::F32(bias)) = (rows, bias) else { bail!("expected 32-bit floats") };
        for row in rows.chunks_mut(bias.len().max(1)) {
            row.iter_mut().zip(bias).for_each(|(value, bias)| *value = self.0(*value + bias));
        }
        Ok(())
    }
}

/// With erf from Abramowitz and Stegun 7.1.28, which has no branch and no exponential, unlike candle's.
#[inline]
fn gelu(value: f32) -> f32 {
    const SERIES: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let x = (value.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let erf = 1.0 - 1.0 / SERIES.iter().fold(0.0f32, |sum, factor| sum * x + factor).powi(16);
    0.5 * (value + value.abs() * erf)
}

#[cfg(test)]
mod tests {
    use candle_core::{Device, Tensor};

    #[test]
    fn gelu_agrees_with_candles() {
        let inputs: Vec<f32> = (-400..400).map(|step| step as f32 / 20.0).collect();
        let expected: Vec<f32> = Tensor::new(&inputs[..], &Device::Cpu).unwrap().gelu_erf().unwrap().to_vec1().unwrap();
        for (input, expected) in inputs.into_iter().zip(expected) {
            assert!((super::gelu(input) - expected).abs() < 1e-5, "{input}");
        }
    }
}
