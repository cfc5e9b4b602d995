//! Matrix products on the calling thread, by the kernels that candle uses. Its own `matmul` parses `/proc/cpuinfo`
//! on every call, which costs more than a short query's product does, and wants its operands copied into order.

use candle_core::{CpuStorage, CustomOp2, Layout, Result, Shape, Tensor, bail};

/// Multiplies each of `left` (batch, rows, depth) by its match in `right` (batch, depth, columns), and sets the
/// results side by side (rows, batch × columns). Either may be a view with any strides.
pub fn side_by_side(left: &Tensor, right: &Tensor) -> Result<Tensor> {
    left.apply_op2_no_bwd(right, &SideBySide)
}

struct SideBySide;

impl CustomOp2 for SideBySide {
    fn name(&self) -> &'static str {
        "side-by-side"
    }

    fn cpu_fwd(
        &self,
        left: &CpuStorage,
        left_at: &Layout,
        right: &CpuStorage,
        right_at: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        let (left, right) = (left.as_slice::<f32>()?, right.as_slice::<f32>()?);
        let ((batch, rows, depth), (right_batch, right_depth, columns)) =
            (left_at.shape().dims3()?, right_at.shape().dims3()?);
        if (batch, depth) != (right_batch, right_depth) || !fits(left_at, left) || !fits(right_at, right) {
            bail!("cannot multiply {:?} by {:?}", left_at.shape(), right_at.shape());
        }
        let (left_strides, right_strides, width) = (left_at.stride(), right_at.stride(), batch * columns);
        let mut product = vec![0.0f32; rows * width];
        for item in 0..batch {
            // SAFETY: `fits` showed that both layouts lie within their slices and are not empty, and `product` has
            // `rows` rows of `width` values, of which this writes `columns` from `item * columns` on.
            unsafe {
                gemm::gemm(
                    rows,
                    columns,
                    depth,
                    product.as_mut_ptr().add(item * columns),
                    1,
                    width as isize,
                    false,
                    left.as_ptr().add(left_at.start_offset() + item * left_strides[0]),
                    left_strides[2] as isize,
                    left_strides[1] as isize,
                    right.as_ptr().add(right_at.start_offset() + item * right_strides[0]),
                    right_strides[2] as isize,
                    right_strides[1] as isize,
                    0.0,
                    1.0,
                    false,
                    false,
                    false,
                    gemm::Parallelism::None,
                );
            }
        }
        Ok((CpuStorage::F32(product), (rows, width).into()))
    }
}

fn fits(layout: &Layout, values: &[f32]) -> bool {
    let spans = layout.dims().iter().zip(layout.stride()).map(|(length, stride)| Some(length.checked_sub(1)? * stride));
    spans.sum::<Option<usize>>().is_some_and(|span| layout.start_offset() + span < values.len())
}
