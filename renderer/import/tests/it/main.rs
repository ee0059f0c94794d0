//! Reads files that the tests write, and a corpus of public ones.

mod corpus;
