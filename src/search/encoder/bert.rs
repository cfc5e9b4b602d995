//! The BERT and XLM-RoBERTa encoders, for one text at a time, which needs no padding and no mask.

use std::{convert::identity, path::Path};

use ndarray::{Array1, Array2, Array3, ArrayView2, ArrayView3, Axis, aview1, s};
use serde::Deserialize;

use super::{
    model::unusable,
    product::side_by_side,
    weights::{Result, Weights},
};

const TOKENS: &str = "embeddings.word_embeddings.weight";
/// As many outputs as the kernels compute at once.
const PANEL: usize = 16;

#[derive(Deserialize)]
pub struct Config {
    #[expect(dead_code, reason = "parsed to refuse any other")]
    hidden_act: Activation,
    model_type: Kind,
    hidden_size: usize,
    intermediate_size: usize,
    max_position_embeddings: usize,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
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
    positions: Array2<f32>,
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
        let (width, wide, heads) = (config.hidden_size, config.intermediate_size, config.num_attention_heads);
        let first = if config.model_type == Kind::Bert { 0 } else { config.pad_token_id.saturating_add(1) };
        if width == 0 || wide == 0 || !width.is_multiple_of(heads) || first >= config.max_position_embeddings {
            return Err("the sizes in the model's settings do not fit together".into());
        }
        let bias = |name: &str, length| weights.vector(&format!("{name}.bias"), length);
        let norm = |name: &str| {
            let weight = weights.vector(&format!("{name}.weight"), width)?;
            Result::Ok(LayerNorm { weight, bias: bias(name, width)?, epsilon: config.layer_norm_eps })
        };
        let layers = (0..config.num_hidden_layers).map(|layer| {
            let name = |part: &str| format!("encoder.layer.{layer}.{part}");
            let dense = |part: &str, inputs, outputs| {
                let weight = weights.matrix(&format!("{}.weight", name(part)), outputs, inputs)?;
                Dense::new(weight, bias(&name(part), outputs)?)
            };
            Ok(Layer {
                query: dense("attention.self.query", width, width)?,
                key: dense("attention.self.key", width, width)?,
                value: dense("attention.self.value", width, width)?,
                attended: dense("attention.output.dense", width, width)?,
                attended_norm: norm(&name("attention.output.LayerNorm"))?,
                widen: dense("intermediate.dense", width, wide)?,
                narrow: dense("output.dense", wide, width)?,
                norm: norm(&name("output.LayerNorm"))?,
            })
        });
        let positions =
            weights.matrix("embeddings.position_embeddings.weight", config.max_position_embeddings, width)?;
        let kind = weights.rows("embeddings.token_type_embeddings.weight", &[0], width)?;
        Ok(Self {
            positions: &positions.slice(s![first.., ..]) + &kind,
            norm: norm("embeddings.LayerNorm")?,
            layers: layers.collect::<Result<_>>()?,
            heads,
            weights,
        })
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.nrows()
    }

    pub fn encode(&self, tokens: &[u32], mean_pooling: bool) -> Result<Vec<f32>> {
        if !(1..=self.max_tokens()).contains(&tokens.len()) {
            return Err(format!("it cannot read {} tokens", tokens.len()).into());
        }
        let embedded = self.weights.rows(TOKENS, tokens, self.positions.ncols())?;
        let mut states = self.norm.of_sum(embedded, self.positions.slice(s![..tokens.len(), ..]));
        for (number, layer) in self.layers.iter().enumerate() {
            let is_first_enough = !mean_pooling && number + 1 == self.layers.len();
            let wanted = if is_first_enough { 1 } else { tokens.len() };
            states = layer.forward(states.slice(s![..wanted, ..]), states.view(), self.heads)?;
        }
        Ok((states.sum_axis(Axis(0)) / states.nrows() as f32).to_vec())
    }
}

impl Layer {
    /// The next states of the `wanted` tokens, each of which attends to `all`.
    fn forward(&self, wanted: ArrayView2<f32>, all: ArrayView2<f32>, heads: usize) -> Result<Array2<f32>> {
        let scale = (heads as f32 / all.ncols() as f32).sqrt();
        let query = self.query.forward(wanted, |value| value * scale)?;
        let (key, value) = (self.key.forward(all, identity)?, self.value.forward(all, identity)?);
        let mut attention = side_by_side(by_head(&query, heads)?, by_head(&key, heads)?.permuted_axes([0, 2, 1]));
        rows_of(&mut attention, all.nrows()).for_each(softmax);
        let mixed = side_by_side(by_head(&attention, heads)?, by_head(&value, heads)?);
        let states = self.attended_norm.of_sum(self.attended.forward(mixed.view(), identity)?, wanted);
        let wide = self.widen.forward(states.view(), gelu)?;
        Ok(self.norm.of_sum(self.narrow.forward(wide.view(), identity)?, states.view()))
    }
}

/// (tokens, heads × width) as (heads, tokens, width).
fn by_head(states: &Array2<f32>, heads: usize) -> Result<ArrayView3<'_, f32>> {
    let shape = (states.nrows(), heads, states.ncols() / heads);
    Ok(states.view().into_shape_with_order(shape)?.permuted_axes([1, 0, 2]))
}

/// Plain slices, over which the compiler turns a loop into vector instructions. Every array here is in row order.
fn rows_of(array: &mut Array2<f32>, length: usize) -> impl Iterator<Item = &mut [f32]> {
    array.as_slice_mut().unwrap_or_default().chunks_exact_mut(length)
}

fn softmax(scores: &mut [f32]) {
    let highest = scores.iter().copied().fold(f32::MIN, f32::max);
    scores.iter_mut().for_each(|score| *score = (*score - highest).exp());
    let share = aview1(scores).sum().recip();
    scores.iter_mut().for_each(|score| *score *= share);
}

struct LayerNorm {
    weight: Array1<f32>,
    bias: Array1<f32>,
    epsilon: f32,
}

impl LayerNorm {
    fn of_sum(&self, mut states: Array2<f32>, other: ArrayView2<f32>) -> Array2<f32> {
        states += &other;
        let width = states.ncols() as f32;
        for mut row in states.rows_mut() {
            row -= row.sum() / width;
            row *= (row.dot(&row) / width + self.epsilon).sqrt().recip();
            row *= &self.weight;
            row += &self.bias;
        }
        states
    }
}

struct Dense {
    /// In panels of a few outputs each (panel, input, output), so that a product reads it from start to end.
    weight: Array3<f32>,
    bias: Vec<f32>,
}

impl Dense {
    fn new(weight: Array2<f32>, bias: Array1<f32>) -> Result<Self> {
        let (outputs, inputs) = weight.dim();
        let panel = if outputs.is_multiple_of(PANEL) { PANEL } else { outputs };
        let panels = weight.into_shape_with_order((outputs / panel, panel, inputs))?.permuted_axes([0, 2, 1]);
        Ok(Self { weight: panels.as_standard_layout().into_owned(), bias: bias.to_vec() })
    }

    fn forward(&self, states: ArrayView2<f32>, activate: impl Fn(f32) -> f32) -> Result<Array2<f32>> {
        let (panels, inputs, _) = self.weight.dim();
        let repeated = states.broadcast((panels, states.nrows(), inputs)).ok_or("its layers do not fit together")?;
        let mut product = side_by_side(repeated, self.weight.view());
        for row in rows_of(&mut product, self.bias.len()) {
            row.iter_mut().zip(&self.bias).for_each(|(value, bias)| *value = activate(*value + bias));
        }
        Ok(product)
    }
}

/// With erf from Abramowitz and Stegun 7.1.28, which has no branch and no exponential.
#[inline]
fn gelu(value: f32) -> f32 {
    const SERIES: [f32; 7] = [4.30638e-5, 2.765672e-4, 1.520143e-4, 9.270527e-3, 4.228201e-2, 7.052308e-2, 1.0];
    let x = (value.abs() * std::f32::consts::FRAC_1_SQRT_2).min(6.0);
    let erf = 1.0 - 1.0 / SERIES.iter().fold(0.0f32, |sum, factor| sum * x + factor).powi(16);
    0.5 * (value + value.abs() * erf)
}

#[cfg(test)]
mod tests {
    #[test]
    fn gelu_is_the_value_times_its_normal_probability() {
        let probabilities =
            [(-20.0, 0.0), (-2.0, 0.022_750), (-0.5, 0.308_538), (1.0, 0.841_345), (3.0, 0.998_650), (20.0, 1.0)];
        for (value, probability) in probabilities {
            assert!((super::gelu(value) - value * probability).abs() < 1e-5, "{value}");
        }
    }
}
