"""Batch norm and CTC. On TensorFlow they use its fused kernels, for 1.5 times the speed."""

from typing import Any

import keras
from keras import ops

ON_TENSORFLOW = keras.backend.backend() == "tensorflow"


class BatchNorm(keras.layers.BatchNormalization):
    def call(self, inputs: Any, training: bool | None = None) -> Any:
        if not (ON_TENSORFLOW and training and self.trainable):
            return super().call(inputs, training=training)
        import tensorflow as tf

        scale, offset = tf.convert_to_tensor(self.gamma), tf.convert_to_tensor(self.beta)
        outputs, mean, variance = tf.compat.v1.nn.fused_batch_norm(
            inputs, scale, offset, epsilon=self.epsilon
        )
        for moving, batch in ((self.moving_mean, mean), (self.moving_variance, variance)):
            moving.assign(moving * self.momentum + batch * (1 - self.momentum))
        return outputs


def ctc_loss(classes: Any, steps: Any) -> Any:
    """Class 0 is the blank, and pads `classes`."""
    lengths = ops.sum(ops.cast(classes > 0, "int32"), axis=1)
    step_counts = ops.ones_like(lengths) * ops.shape(steps)[1]
    if not ON_TENSORFLOW:
        return ops.ctc_loss(classes, steps, lengths, step_counts)
    import tensorflow as tf

    # The kernel refuses an empty text, whose loss is simply that of a blank at every step.
    is_empty = lengths == 0
    labels = tf.sparse.from_dense(tf.where(is_empty[:, None], 1, classes))
    loss = tf.nn.ctc_loss(labels, steps, None, step_counts, logits_time_major=False, blank_index=0)
    return tf.where(is_empty, -tf.reduce_sum(tf.nn.log_softmax(steps)[:, :, 0], axis=1), loss)
