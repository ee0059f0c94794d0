//! A Vulkan loader that makes chosen calls fail.

use std::ffi::{CStr, c_char};
use std::mem::transmute;
use std::sync::{LazyLock, Mutex, MutexGuard, OnceLock, PoisonError};

use ash::vk;

/// What fails. It is given the name of each call that can, and answers with its error.
type Rule = Box<dyn FnMut(&str) -> Option<vk::Result> + Send>;

static RULE: Mutex<Option<Rule>> = Mutex::new(None);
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

    /// A loader whose devices obey the rule.
    pub fn entry(&self) -> ash::Entry {
        // SAFETY: the function answers as the loader's does.
        unsafe { ash::Entry::from_static_fn(ash::StaticFn { get_instance_proc_addr }) }
    }

    /// Sets the rule.
    pub fn fail(&self, rule: impl FnMut(&str) -> Option<vk::Result> + Send + 'static) {
        *RULE.lock().unwrap() = Some(Box::new(rule));
    }

    /// Lets every call through.
    pub fn rest(&self) {
        *RULE.lock().unwrap() = None;
    }
}

fn verdict(call: &str) -> Option<vk::Result> {
    RULE.lock().unwrap().as_mut()?(call)
}

unsafe extern "system" fn get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps Vulkan's rules, and the name tells the function's type.
    unsafe {
        let real = LOADER.get_instance_proc_addr(instance, name)?;
        if CStr::from_ptr(name) != c"vkGetDeviceProcAddr" {
            return Some(real);
        }
        GET_DEVICE_PROC_ADDR.get_or_init(|| transmute::<Erased, vk::PFN_vkGetDeviceProcAddr>(real));
        Some(transmute::<vk::PFN_vkGetDeviceProcAddr, Erased>(get_device_proc_addr))
    }
}

type Erased = unsafe extern "system" fn();

/// Defines `get_device_proc_addr`. Every argument of these calls is a handle, a pointer, a count or a size.
macro_rules! intercept {
    ($($call:ident($($argument:ident: $kind:ty),*) $(is_made_anyway: $anyway:literal)?;)*) => {
        unsafe extern "system" fn get_device_proc_addr(device: vk::Device, name: *const c_char) -> vk::PFN_vkVoidFunction {
            // SAFETY: the caller keeps Vulkan's rules.
            let (real, name) = unsafe { (GET_DEVICE_PROC_ADDR.get()?(device, name)?, CStr::from_ptr(name)) };
            $(if name.to_bytes() == stringify!($call).as_bytes() {
                type Call = unsafe extern "system" fn($($kind),*) -> vk::Result;
                static REAL: Mutex<Option<Call>> = Mutex::new(None);
                unsafe extern "system" fn stand_in($($argument: $kind),*) -> vk::Result {
                    let (real, error) = (REAL.lock().unwrap().unwrap(), verdict(stringify!($call)));
                    // SAFETY: the arguments are the caller's.
                    let result = (error.is_none() $(|| $anyway)?).then(|| unsafe { real($($argument),*) });
                    error.or(result).unwrap()
                }
                // SAFETY: both are functions of this signature.
                unsafe {
                    *REAL.lock().unwrap() = Some(transmute::<Erased, Call>(real));
                    return Some(transmute::<Call, Erased>(stand_in));
                }
            })*
            Some(real)
        }
    };
}

intercept! {
    vkAllocateCommandBuffers(device: usize, info: usize, made: usize);
    vkAllocateDescriptorSets(device: usize, info: usize, made: usize);
    vkAllocateMemory(device: usize, info: usize, callbacks: usize, made: usize);
    vkBindBufferMemory(device: usize, buffer: u64, memory: u64, offset: u64);
    vkBindImageMemory(device: usize, image: u64, memory: u64, offset: u64);
    vkCreateBuffer(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateCommandPool(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateComputePipelines(device: usize, cache: u64, count: u32, infos: usize, callbacks: usize, made: usize);
    vkCreateDescriptorPool(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateDescriptorSetLayout(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateGraphicsPipelines(device: usize, cache: u64, count: u32, infos: usize, callbacks: usize, made: usize);
    vkCreateImage(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateImageView(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreatePipelineLayout(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateQueryPool(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateSampler(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateSemaphore(device: usize, info: usize, callbacks: usize, made: usize);
    vkCreateShaderModule(device: usize, info: usize, callbacks: usize, made: usize);
    vkQueueSubmit2(queue: usize, count: u32, submits: usize, fence: u64);
    // A device that is truly lost has stopped working, so the real one must have too.
    vkWaitSemaphores(device: usize, info: usize, timeout: u64) is_made_anyway: true;
}
