//! The calls that can be made to fail.

use std::sync::Mutex;

use ash::vk;

type Rule = Box<dyn FnMut(&str) -> Option<vk::Result> + Send>;

static RULE: Mutex<Option<Rule>> = Mutex::new(None);

pub(crate) fn set_rule(rule: impl FnMut(&str) -> Option<vk::Result> + Send + 'static) {
    *RULE.lock().unwrap() = Some(Box::new(rule));
}

fn obey(call: &str, real: impl FnOnce() -> vk::Result) -> vk::Result {
    let verdict = RULE.lock().unwrap().as_mut().and_then(|rule| rule(call));
    let Some(verdict) = verdict else { return real() };
    // A device that is truly lost has stopped working, so the real one must have too. A presentation that fails still
    // waits for its semaphores, and a suboptimal image is still acquired.
    if ["vkWaitSemaphores", "vkQueuePresentKHR"].contains(&call) || verdict == vk::Result::SUBOPTIMAL_KHR {
        _ = real();
    }
    verdict
}

/// Every argument of these calls is a handle, a pointer, a count or a size.
macro_rules! fallible {
    ($($call:ident($($argument:ident: $kind:ty),*);)*) => {
        crate::stand_ins! { real; $($call($($argument: $kind),*) -> vk::Result { obey(stringify!($call), real) })* }
    };
}

fallible! {
    vkAcquireNextImageKHR(device: usize, swapchain: u64, timeout: u64, semaphore: u64, fence: u64, index: usize);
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
    vkCreateSwapchainKHR(device: usize, info: usize, callbacks: usize, made: usize);
    vkEnumeratePhysicalDevices(instance: usize, count: usize, devices: usize);
    vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu: usize, surface: u64, capabilities: usize);
    vkGetSwapchainImagesKHR(device: usize, swapchain: u64, count: usize, images: usize);
    vkQueuePresentKHR(queue: usize, info: usize);
    vkQueueSubmit2(queue: usize, count: u32, submits: usize, fence: u64);
    vkWaitSemaphores(device: usize, info: usize, timeout: u64);
}
