//! Matrix products on the calling thread. ndarray's own copies both operands into order first, however short the query.

use ndarray::{Array2, ArrayView3, Axis};

/// Multiplies each of `left` (batch, rows, depth) by its match in `right` (batch, depth, columns), and sets the
/// results side by side (rows, batch × columns). Either may be a view with any strides.
pub fn side_by_side(left: ArrayView3<f32>, right: ArrayView3<f32>) -> Array2<f32> {
    let ((batch, rows, depth), (right_batch, right_depth, columns)) = (left.dim(), right.dim());
    assert_eq!((batch, depth), (right_batch, right_depth), "the matrices do not fit together");
    let mut product = Array2::zeros((rows, batch * columns));
    let pairs = left.outer_iter().zip(right.outer_iter());
    for ((left, right), mut target) in pairs.zip(product.axis_chunks_iter_mut(Axis(1), columns)) {
        // SAFETY: the views are rows × depth, depth × columns and rows × columns, each with its own strides.
        unsafe {
            gemm::gemm(
                rows,
                columns,
                depth,
                target.as_mut_ptr(),
                target.strides()[1],
                target.strides()[0],
                false,
                left.as_ptr(),
                left.strides()[1],
                left.strides()[0],
                right.as_ptr(),
                right.strides()[1],
                right.strides()[0],
                0.0,
                1.0,
                false,
                false,
                false,
                gemm::Parallelism::None,
            );
        }
    }
    product
}

#[cfg(test)]
mod tests {
    use ndarray::{Array3, concatenate};

    use super::*;

    #[test]
    fn agrees_with_ndarrays_product_at_any_strides() {
        let numbered = |shape| Array3::from_shape_fn(shape, |(a, b, c)| ((a * 7 + b * 3 + c) % 11) as f32);
        for (rows, depth, columns) in [(1, 1, 1), (1, 9, 16), (5, 33, 1), (17, 8, 19)] {
            let (left, right) = (numbered((rows, 2, depth)), numbered((2, columns, depth)));
            let (left, right) = (left.view().permuted_axes([1, 0, 2]), right.view().permuted_axes([0, 2, 1]));
            let [first, second] =
                [0, 1].map(|item| left.index_axis(Axis(0), item).dot(&right.index_axis(Axis(0), item)));
            assert_eq!(side_by_side(left, right), concatenate![Axis(1), first, second]);
        }
    }
}
