//! GPU query pools and Tracy zones for cairn-framegraph.
