//! An engine with its own Vulkan set-up that embeds Cairn.
