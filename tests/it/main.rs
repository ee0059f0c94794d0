//! End-to-end tests, a module for each topic.

mod oracles;
