"""Prints the nanoseconds of each repeat of PyTorch's 3x3 convolution in f32, by the GPU's clock.

The arguments are the number of repeats, and the input's sizes in the order NHWC.
"""

import sys

import torch


def time_once(image: torch.Tensor, weights: torch.Tensor) -> int:
    start = torch.cuda.Event(enable_timing=True)
    end = torch.cuda.Event(enable_timing=True)
    # The GPU is kept busy meanwhile, so that the time leaves out Python's work.
    torch.cuda._sleep(2_000_000)
    start.record()
    torch.nn.functional.conv2d(image, weights, padding=1)
    end.record()
    end.synchronize()
    return round(float(start.elapsed_time(end)) * 1e6)


def main() -> None:
    repeats, batch, height, width, channels = map(int, sys.argv[1:])
    # PyTorch's default for convolutions is TF32, which rounds the inputs to 10 bits.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cudnn.benchmark = True
    image = torch.rand(batch, channels, height, width, device="cuda")
    weights = torch.rand(channels, channels, 3, 3, device="cuda")
    time_once(image, weights)
    for _ in range(repeats):
        print(time_once(image, weights))


main()
