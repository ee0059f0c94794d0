//! A Vulkan frame graph with culling, memory aliasing and several queues, on a borrowed ash device.
