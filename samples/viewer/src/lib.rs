//! The cairn command: view, render, bake and benchmark models.
