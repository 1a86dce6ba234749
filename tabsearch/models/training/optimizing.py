"""AdamW with mixed precision, as both the encoder and the matcher train."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from tabsearch.models.tabbin.network import AdaptedLinear

_WARM_UP_SHARE = 0.05


def rate_factor(step: int, steps: int) -> float:
    """Rises to 1, then falls in a line towards 0."""
    return min((step + 1) / max(_WARM_UP_SHARE * steps, 1), (steps - step) / steps)


def _has_bfloat16(device: torch.device) -> bool:
    """Where it is only emulated, it is slower than float32."""
    if device.type == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()


def _precision(device: torch.device) -> torch.dtype:
    if _has_bfloat16(device):
        return torch.bfloat16
    return torch.float16 if device.type == "cuda" else torch.float32


def mixed_precision(device: torch.device) -> torch.autocast:
    dtype = _precision(device)
    return torch.autocast(device.type, dtype, enabled=dtype != torch.float32)


class Optimizer:
    def __init__(self, model: nn.Module, device: torch.device) -> None:
        dtype = _precision(device)
        for module in model.modules():
            if isinstance(module, AdaptedLinear) and not module.weight.requires_grad:
                module.weight.data = module.weight.data.to(dtype)  # Once, and not at every use.
        self._parameters = [weight for weight in model.parameters() if weight.requires_grad]
        self._adam = torch.optim.AdamW(self._parameters, betas=(0.9, 0.98), fused=True)
        self._scaler = torch.GradScaler(device.type, enabled=dtype == torch.float16)

    def step(self, loss: Tensor, rate: float) -> None:
        self._adam.param_groups[0]["lr"] = rate
        self._scaler.scale(loss).backward()
        self._scaler.unscale_(self._adam)
        nn.utils.clip_grad_norm_(self._parameters, 1.0)
        self._scaler.step(self._adam)
        self._scaler.update()
        self._adam.zero_grad()

    def state_dict(self) -> dict:
        return {"adam": self._adam.state_dict(), "scaler": self._scaler.state_dict()}

    def load_state_dict(self, state: dict) -> None:
        self._adam.load_state_dict(state["adam"])
        self._scaler.load_state_dict(state["scaler"])
