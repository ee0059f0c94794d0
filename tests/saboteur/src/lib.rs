//! Makes chosen Vulkan calls fail, and devices seem weaker than they are.
//!
//! A [`Saboteur`] does that to a test's own device, by standing in for the loader. [`layer`] does it to a program.

mod answers;
mod calls;
pub mod layer;

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use ash::vk;

pub use answers::Answer;

/// Any Vulkan function.
type Erased = unsafe extern "system" fn();

// SAFETY: the system's loader is trusted, and a static never unloads it.
static LOADER: LazyLock<ash::Entry> = LazyLock::new(|| unsafe { ash::Entry::load() }.unwrap());
static GET_DEVICE_PROC_ADDR: OnceLock<vk::PFN_vkGetDeviceProcAddr> = OnceLock::new();

/// The right to make calls fail, which one test holds at a time.
pub struct Saboteur(#[expect(dead_code, reason = "it is only held")] MutexGuard<'static, ()>);

impl Saboteur {
    /// Waits for its turn. Nothing fails yet.
    pub fn hire() -> Self {
        static TURN: Mutex<()> = Mutex::new(());
        let saboteur = Self(TURN.lock().unwrap_or_else(PoisonError::into_inner));
        saboteur.rest();
        saboteur
    }

    /// A loader that obeys it.
    pub fn entry(&self) -> ash::Entry {
        // SAFETY: the function answers as the loader's does.
        unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
    }

    /// Sets what fails. The rule is given the name of each call that can, and answers with the result to give instead.
    pub fn fail(&self, rule: impl FnMut(&str) -> Option<vk::Result> + Send + 'static) {
        calls::set_rule(rule);
    }

    /// Lets `edit` change what devices say of themselves.
    pub fn disguise(&self, edit: fn(Answer<'_>)) {
        answers::set_disguise(edit);
    }

    /// Lets every call and answer through.
    pub fn rest(&self) {
        self.fail(|_| None);
        self.disguise(|_| {});
    }
}

/// The function to hand out in place of `real`, which is the one of this name.
unsafe fn stand_in(name: *const c_char, real: Erased) -> Erased {
    // SAFETY: the caller's promise.
    unsafe {
        let name = CStr::from_ptr(name);
        calls::stand_in(name, real).or_else(|| answers::stand_in(name, real)).unwrap_or(real)
    }
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps Vulkan's rules, and the name tells the function's type.
    unsafe {
        let real = LOADER.get_instance_proc_addr(instance, name)?;
        if CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return Some(stand_in(name, real));
        }
        GET_DEVICE_PROC_ADDR.get_or_init(|| transmute::<Erased, vk::PFN_vkGetDeviceProcAddr>(real));
        Some(transmute::<vk::PFN_vkGetDeviceProcAddr, Erased>(saboteur_get_device_proc_addr))
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn saboteur_get_device_proc_addr(
    device: vk::Device,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps Vulkan's rules.
    unsafe { Some(stand_in(name, GET_DEVICE_PROC_ADDR.get()?(device, name)?)) }
}

/// Defines `stand_in`, which replaces each listed function by a body that may call `real`.
macro_rules! stand_ins {
    ($real:ident; $($call:ident($($argument:ident: $kind:ty),*) $(-> $result:ty)? $body:block)*) => {
        /// `real` is the function of this name.
        pub(crate) unsafe fn stand_in(name: &std::ffi::CStr, real: crate::Erased) -> Option<crate::Erased> {
            $(if name.to_bytes() == stringify!($call).as_bytes() {
                type Call = unsafe extern "system" fn($($kind),*) $(-> $result)?;
                static REAL: std::sync::Mutex<Option<Call>> = std::sync::Mutex::new(None);
                unsafe extern "system" fn replacement($($argument: $kind),*) $(-> $result)? {
                    let call = REAL.lock().unwrap().unwrap();
                    // SAFETY: the arguments are the caller's, who keeps Vulkan's rules.
                    unsafe {
                        let $real = || call($($argument),*);
                        $body
                    }
                }
                // SAFETY: both are functions of this signature.
                unsafe {
                    *REAL.lock().unwrap() = Some(std::mem::transmute::<crate::Erased, Call>(real));
                    return Some(std::mem::transmute::<Call, crate::Erased>(replacement));
                }
            })*
            None
        }
    };
}
use stand_ins;
