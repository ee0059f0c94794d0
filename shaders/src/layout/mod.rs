//! Structs, enums and constants that Rust and GLSL share.
//!
//! The build turns each module into `layout/NAME.glsl`. An enum's variants become constants (`Verdict::Visible` is
//! `VERDICT_VISIBLE`), and `use super::NAME::...` becomes an include.

pub mod forward;
pub mod geometry;
pub mod lighting;
pub mod material;
pub mod overlay;
pub mod picture;
pub mod procedural;
pub mod resolve;
pub mod scene;
pub mod view;

use std::marker::PhantomData;

use bytemuck::{Pod, Zeroable};

macro_rules! pointer {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        ///
        /// The address is aligned like the size of `T`, up to 16 bytes.
        #[derive(Clone, Copy, Debug, Pod, Zeroable)]
        #[repr(transparent)]
        pub struct $name<T>(u64, PhantomData<T>);

        impl<T> From<u64> for $name<T> {
            fn from(address: u64) -> Self {
                Self(address, PhantomData)
            }
        }

        impl<T> Default for $name<T> {
            fn default() -> Self {
                0.into()
            }
        }
    };
}

pointer! {
    /// The device address of an array that a shader reads as `pointer.at[index]`.
    Ptr
}
pointer! {
    /// The device address of an array that a shader may also write.
    PtrMut
}
