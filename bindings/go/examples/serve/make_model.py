"""Saves an MLP from PyTorch, with some inputs and its outputs for them: make_model.py FOLDER"""

import sys
from pathlib import Path

import torch
from safetensors.torch import save_file
from torch import nn

torch.manual_seed(0)
model = nn.Sequential(nn.Linear(32, 64), nn.LayerNorm(64), nn.GELU(), nn.Dropout(0.1), nn.Linear(64, 10)).eval()
x = torch.randn(500, 32)
save_file(model.state_dict(), Path(sys.argv[1], "mlp.safetensors"))
save_file({"x": x, "y": model(x).detach()}, Path(sys.argv[1], "cases.safetensors"))
