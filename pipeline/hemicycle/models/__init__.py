"""Pretrained models: their pins, downloads and inference."""
