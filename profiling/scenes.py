#!/usr/bin/env python3
"""Writes the benchmark scenes as plain GLB files that any renderer can load. Needs numpy.

    scenes.py OUT_DIR [--seed N] [--small] [NAME ...]

swarm     100,000 instances of a 30k-triangle knot: bound by instance count
boulders  3,600 instances of four 1M-triangle rocks, from eye level: bound by detail and occlusion
terrain   one 8M-triangle height field: bound by LOD inside a single mesh

Each file holds its camera (16:9); everything visible is within 200 units of it.
--small writes versions that a software Vulkan driver renders in about a second.
"""
import argparse
import json
import struct
from pathlib import Path
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

Array = NDArray[Any]
Json = dict[str, Any]
# Points and triangles.
Mesh = tuple[Array, Array]
# Meshes, glTF nodes, the camera's position and its pitch in degrees.
Scene = tuple[list[Mesh], list[Json], tuple[float, float, float], float]


def noise(points: Array, rng: Generator, octaves: int, frequency: float) -> Array:
    total = np.zeros(len(points))
    for octave in range(octaves):
        for _ in range(4):
            axis, warp = rng.normal(size=(2, 3)) * frequency * 2.0**octave
            wave = np.sin(points @ axis + rng.uniform(0, 7) + np.sin(points @ warp))
            total += (0.6 - np.abs(wave)) * 0.5**octave
    return total


def unit(rows: Array) -> Array:
    lengths: Array = np.linalg.norm(rows, axis=1, keepdims=True)
    return rows / lengths


def grid(rows: int, columns: int, wrap: bool = False) -> Array:
    r, c = np.mgrid[: rows - (not wrap), : columns - (not wrap)]
    a, b, d, e = (((r + i) % rows) * columns + (c + j) % columns for i in (0, 1) for j in (0, 1))
    return np.stack([a, d, b, b, d, e], -1).reshape(-1, 3)


def rock(rng: Generator, side: int) -> Mesh:
    u, v = (x.ravel() for x in np.mgrid[-side : side + 1 : 2, -side : side + 1 : 2])
    face = np.stack([u, v, np.full_like(u, side)], -1)
    faces = [np.roll(f, k, 1) for f in (face, face * [1, -1, -1]) for k in range(3)]
    triangles = np.concatenate([grid(side + 1, side + 1) + i * len(face) for i in range(6)])
    points, welded = np.unique(np.concatenate(faces), axis=0, return_inverse=True)
    points = unit(points)
    return points * (1 + 0.11 * noise(points, rng, 7, 0.9))[:, None], welded.ravel()[triangles]


def knot(rng: Generator, rows: int, columns: int) -> Mesh:
    t, s = (x.ravel() * 2 * np.pi for x in np.meshgrid(np.arange(rows) / rows, np.arange(columns) / columns, indexing="ij"))

    def curve(t: Array) -> Array:
        return np.stack([(2 + np.cos(3 * t)) * np.cos(2 * t), (2 + np.cos(3 * t)) * np.sin(2 * t), np.sin(3 * t)], -1)

    along = unit(curve(t + 1e-4) - curve(t))
    across = unit(np.cross(along, [0, 0, 1]))
    out = across * np.cos(s)[:, None] + np.cross(across, along) * np.sin(s)[:, None]
    radius = 0.6 + 0.04 * noise(curve(t) + out, rng, 3, 1.0)
    return (curve(t) + out * radius[:, None]) / 3.6, grid(rows, columns, wrap=True)


def turns(rng: Generator, count: int) -> Array:
    return unit(rng.normal(size=(count, 4)))


def swarm(rng: Generator, small: bool) -> Scene:
    count, half = (2000, 30) if small else (100_000, 95)
    nodes = [
        {"mesh": 0, "translation": p.tolist(), "rotation": q.tolist(), "scale": [s] * 3}
        for p, q, s in zip(rng.uniform(-half, half, (count, 3)), turns(rng, count), rng.uniform(0.6, 1.2, count))
    ]
    return [knot(rng, 100, 20) if small else knot(rng, 375, 40)], nodes, (0, 0, half * 0.6), 0


def boulders(rng: Generator, small: bool) -> Scene:
    side = 12 if small else 60
    cells = np.mgrid[:side, :side].reshape(2, -1).T * 2.3 + rng.uniform(-0.5, 0.5, (side * side, 2))
    nodes = [
        {"mesh": i % 4, "translation": [x - side * 1.15, 0, -z], "rotation": q.tolist(), "scale": [s] * 3}
        for i, ((x, z), q, s) in enumerate(zip(cells.tolist(), turns(rng, len(cells)), rng.uniform(0.6, 1.3, len(cells))))
    ]
    return [rock(rng, 40 if small else 289) for _ in range(4)], nodes, (0, 4, 1), -20


def terrain(rng: Generator, small: bool) -> Scene:
    side = 200 if small else 2001
    z, x = (a.ravel() for a in np.meshgrid(np.linspace(-150, 0, side), np.linspace(-75, 75, side), indexing="ij"))
    points = np.stack([x, np.zeros_like(x), z], -1)
    points[:, 1] = 2.5 * noise(points, rng, 9, 0.03)
    near = points[(np.abs(x) < 5) & (z > -10), 1].max()
    return [(points, grid(side, side))], [{"mesh": 0}], (0, near + 4, -2), -18


def write(path: Path, scene: Scene) -> None:
    meshes, nodes, eye, pitch = scene
    blob = bytearray()
    views: list[Json] = []
    accessors: list[Json] = []

    def accessor(array: Array, kind: str, component: int, **bounds: list[float]) -> int:
        views.append({"buffer": 0, "byteOffset": len(blob), "byteLength": array.nbytes})
        blob.extend(array.tobytes())
        accessors.append({"bufferView": len(views) - 1, "componentType": component, "count": len(array), "type": kind, **bounds})
        return len(accessors) - 1

    def primitive(points: Array, triangles: Array) -> Json:
        a, b, c = points[triangles].transpose(1, 0, 2)
        areas = np.repeat(np.cross(b - a, c - a), 3, axis=0)
        normals = unit(np.stack([np.bincount(triangles.ravel(), areas[:, k], len(points)) for k in range(3)], -1))
        points = points.astype("<f4")
        position = accessor(points, "VEC3", 5126, min=points.min(0).tolist(), max=points.max(0).tolist())
        attributes = {"POSITION": position, "NORMAL": accessor(normals.astype("<f4"), "VEC3", 5126)}
        return {"attributes": attributes, "indices": accessor(triangles.astype("<u4").ravel(), "SCALAR", 5125), "material": 0}

    half = np.radians(pitch) / 2
    camera = {"camera": 0, "translation": [float(x) for x in eye], "rotation": [np.sin(half), 0, 0, np.cos(half)]}
    document = {
        "asset": {"version": "2.0"},
        "scene": 0,
        "scenes": [{"nodes": list(range(len(nodes) + 1))}],
        "nodes": [*nodes, camera],
        "cameras": [{"type": "perspective", "perspective": {"yfov": 1.0, "znear": 0.1, "aspectRatio": 16 / 9}}],
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [0.7, 0.66, 0.6, 1], "metallicFactor": 0, "roughnessFactor": 0.8}}],
        "meshes": [{"primitives": [primitive(*mesh)]} for mesh in meshes],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": len(blob)}],
    }
    text = json.dumps(document).encode()
    text += b" " * (-len(text) % 4)
    header = struct.pack("<4sII I4s", b"glTF", 2, 28 + len(text) + len(blob), len(text), b"JSON")
    path.write_bytes(header + text + struct.pack("<I4s", len(blob), b"BIN\0") + blob)
    unique, placed = sum(len(m[1]) for m in meshes), sum(len(meshes[n["mesh"]][1]) for n in nodes)
    print(f"{path.name}: {len(nodes):,} instances, {unique:,} unique triangles, {placed:,} placed")


if __name__ == "__main__":
    scenes = {scene.__name__: scene for scene in (swarm, boulders, terrain)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("out", type=Path)
    parser.add_argument("names", nargs="*")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--small", action="store_true")
    args = parser.parse_intermixed_args()
    if unknown := set(args.names) - set(scenes):
        parser.error(f"no scene is called {min(unknown)}; choose from {', '.join(scenes)}")
    args.out.mkdir(parents=True, exist_ok=True)
    for name in args.names or scenes:
        write(args.out / f"{name}.glb", scenes[name](np.random.default_rng(args.seed), args.small))
