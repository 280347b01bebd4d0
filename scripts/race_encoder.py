#!/usr/bin/env python3
"""Checks hopscope's encoder on a device against its CPU, and times it beside PyTorch: race_encoder.py HOPSCOPE [DEVICE]

It needs torch and transformers, and no network: the model is DeBERTa-v3-base with seeded random weights. PyTorch runs
in bf16. On the CPU, OpenVINO is timed too if it is installed. It exits with 1 if the device's numbers are off.
"""

import importlib.util
import json
import re
import string
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from typing import Any

import torch
from transformers import DebertaV2Config, DebertaV2Model

REPEATS = 9
RANK = 16
FIRST_ADAPTED_LAYER = 6
# In per cent of the reference's length.
TOLERANCES = {"vectors": 10.0, "gradients": 10.0}

Runner = Callable[[Any], object]


def random_model(folder: Path) -> Any:
    torch.manual_seed(1)
    shape = {"hidden_size": 768, "num_hidden_layers": 12, "num_attention_heads": 12, "intermediate_size": 3072}
    distances = {"relative_attention": True, "position_buckets": 256, "pos_att_type": ["p2c", "c2p"]}
    sharing = {"share_att_key": True, "norm_rel_ebd": "layer_norm", "position_biased_input": False}
    model = DebertaV2Model(DebertaV2Config(**shape, **distances, **sharing)).eval()
    model.save_pretrained(folder)
    letters = {letter: 300 + index for index, letter in enumerate(string.printable)}
    tokenizer = {"version": "1.0", "model": {"type": "BPE", "vocab": letters, "merges": []}}
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return model


def milliseconds(work: Callable[[], object]) -> float:
    times = []
    for _ in range(1 + REPEATS):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return median(times[1:]) * 1e3


def openvino_runner(model: Any, folder: Path) -> Runner:
    import openvino

    path, ids = folder / "model.onnx", torch.ones(2, 8, dtype=torch.long)
    axes = {"ids": {0: "batch", 1: "tokens"}}
    torch.onnx.export(model, (ids,), path, input_names=["ids"], dynamic_axes=axes, dynamo=False, opset_version=17)
    compiled = openvino.compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": torch.get_num_threads()})
    return lambda ids: compiled(ids.numpy())


def training_step(model: Any, device: str) -> Runner:
    """The same step: rank-16 adapters on every large product of the upper layers, clipping and AdamW."""
    trained = []

    def adapt(linear: Any) -> None:
        down = (torch.randn(linear.in_features, RANK, device=device) / linear.in_features**0.5).requires_grad_()
        up = torch.zeros(RANK, linear.out_features, device=device, requires_grad=True)
        trained.extend([down, up])
        linear.register_forward_hook(lambda _, given, out: out + given[0] @ down.to(out.dtype) @ up.to(out.dtype))

    for module in model.requires_grad_(False).encoder.layer[FIRST_ADAPTED_LAYER:].modules():
        if isinstance(module, torch.nn.Linear):
            adapt(module)
    optimiser = torch.optim.AdamW(trained, lr=1e-4)

    def step(ids: Any) -> float:
        optimiser.zero_grad()
        loss = model(ids.to(device)).last_hidden_state[:, 0, :3].float().square().mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(trained, 1.0)
        optimiser.step()
        return float(loss.detach())

    return step


def race(name: str, runner: Runner, figures: dict[str, float], kind: str) -> None:
    for what, own in figures.items():
        if shape := re.fullmatch(rf"{kind}, (\d+) × (\d+) tokens", what):
            theirs = milliseconds(partial(runner, torch.randint(300, 20_000, (int(shape[1]), int(shape[2])))))
            print(f"| {what} | {name} | {theirs:.1f} | {own:.1f} | {theirs / own:.2f} |", flush=True)


def main(hopscope: str, device: str = "cuda") -> None:
    with tempfile.TemporaryDirectory() as name:
        model = random_model(Path(name))
        command = [hopscope, "bench", "--only=encoder,training", f"--encoder={name}", f"--device={device}", "--json"]
        lines = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout.splitlines()
        figures = {line["what"]: line["value"] for line in map(json.loads, lines)}
        print("| ms | against | theirs | hopscope | speed ratio |\n|---|---|---|---|---|")
        if device == "cpu" and importlib.util.find_spec("openvino"):
            race("OpenVINO", openvino_runner(model, Path(name)), figures, "encoder")
    model.to(device, torch.bfloat16)
    with torch.no_grad():
        race("PyTorch", lambda ids: model(ids.to(device)).last_hidden_state.float().cpu(), figures, "encoder")
    race("PyTorch", training_step(model, device), figures, "training step")
    errors = {what: figures[f"{what}, distance from fp32 on the CPU"] for what in TOLERANCES}
    print("Distance from fp32 on the CPU:", ", ".join(f"{what} {error:.1f}%" for what, error in errors.items()))
    sys.exit(not all(errors[what] < limit for what, limit in TOLERANCES.items()))


if __name__ == "__main__":
    if len(sys.argv) not in (2, 3):
        sys.exit(__doc__)
    main(*sys.argv[1:])
