//! End-to-end tests of Cairn and their oracles.
