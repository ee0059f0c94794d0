//! What a device says of itself, and how that is changed.

use std::ffi::c_char;
use std::sync::Mutex;

use ash::vk::{self, StructureType as Type};

/// One part of a device's description, on its way to the caller.
#[expect(missing_docs, reason = "each holds Vulkan's structure of that name")]
pub enum Answer<'a> {
    Properties(&'a mut vk::PhysicalDeviceProperties),
    Vulkan11Properties(&'a mut vk::PhysicalDeviceVulkan11Properties<'a>),
    Vulkan12Properties(&'a mut vk::PhysicalDeviceVulkan12Properties<'a>),
    MeshShaderProperties(&'a mut vk::PhysicalDeviceMeshShaderPropertiesEXT<'a>),
    Features(&'a mut vk::PhysicalDeviceFeatures),
    Vulkan12Features(&'a mut vk::PhysicalDeviceVulkan12Features<'a>),
    QueueFamily(&'a mut vk::QueueFamilyProperties),
    Extension(&'a mut vk::ExtensionProperties),
}

static DISGUISE: Mutex<fn(Answer<'_>)> = Mutex::new(|_| {});

pub(crate) fn set_disguise(edit: fn(Answer<'_>)) {
    *DISGUISE.lock().unwrap() = edit;
}

fn edit(answer: Answer<'_>) {
    let edit = *DISGUISE.lock().unwrap();
    edit(answer);
}

/// `link` is null, or the first of a chain of Vulkan structures.
unsafe fn edit_chain(mut link: *mut vk::BaseOutStructure<'_>) {
    // SAFETY: each structure is of the type that it names.
    unsafe {
        while !link.is_null() {
            match (*link).s_type {
                Type::PHYSICAL_DEVICE_PROPERTIES_2 => {
                    edit(Answer::Properties(&mut (*link.cast::<vk::PhysicalDeviceProperties2<'_>>()).properties))
                }
                Type::PHYSICAL_DEVICE_FEATURES_2 => {
                    edit(Answer::Features(&mut (*link.cast::<vk::PhysicalDeviceFeatures2<'_>>()).features))
                }
                Type::PHYSICAL_DEVICE_VULKAN_1_1_PROPERTIES => edit(Answer::Vulkan11Properties(&mut *link.cast())),
                Type::PHYSICAL_DEVICE_VULKAN_1_2_PROPERTIES => edit(Answer::Vulkan12Properties(&mut *link.cast())),
                Type::PHYSICAL_DEVICE_MESH_SHADER_PROPERTIES_EXT => {
                    edit(Answer::MeshShaderProperties(&mut *link.cast()))
                }
                Type::PHYSICAL_DEVICE_VULKAN_1_2_FEATURES => edit(Answer::Vulkan12Features(&mut *link.cast())),
                _ => {}
            }
            link = (*link).p_next;
        }
    }
}

/// What an enumeration has filled in: nothing, if it was only asked to count.
unsafe fn filled<'a, T>(items: *mut T, count: *mut u32) -> &'a mut [T] {
    // SAFETY: the call has set `count` to the number of items that it wrote.
    if items.is_null() { &mut [] } else { unsafe { std::slice::from_raw_parts_mut(items, *count as usize) } }
}

crate::stand_ins! {
    real;
    vkGetPhysicalDeviceProperties(gpu: usize, out: *mut vk::PhysicalDeviceProperties) {
        real();
        edit(Answer::Properties(&mut *out));
    }
    vkGetPhysicalDeviceProperties2(gpu: usize, out: *mut vk::BaseOutStructure<'_>) {
        real();
        edit_chain(out);
    }
    vkGetPhysicalDeviceFeatures2(gpu: usize, out: *mut vk::BaseOutStructure<'_>) {
        real();
        edit_chain(out);
    }
    vkGetPhysicalDeviceQueueFamilyProperties(gpu: usize, count: *mut u32, out: *mut vk::QueueFamilyProperties) {
        real();
        filled(out, count).iter_mut().map(Answer::QueueFamily).for_each(edit);
    }
    vkEnumerateDeviceExtensionProperties(
        gpu: usize, layer: *const c_char, count: *mut u32, out: *mut vk::ExtensionProperties
    ) -> vk::Result {
        let result = real();
        filled(out, count).iter_mut().map(Answer::Extension).for_each(edit);
        result
    }
}

/// Makes a device as weak as Vulkan 1.3 allows, but for the workgroups of 256 that the renderer asks for.
pub(crate) fn weakest(answer: Answer<'_>) {
    match answer {
        Answer::Properties(properties) => {
            properties.limits = vk::PhysicalDeviceLimits {
                max_image_dimension2_d: 4096,
                max_image_array_layers: 256,
                max_push_constants_size: 128,
                max_memory_allocation_count: 4096,
                max_sampler_allocation_count: 4000,
                buffer_image_granularity: 1 << 17,
                max_bound_descriptor_sets: 4,
                max_per_stage_descriptor_samplers: 16,
                max_per_stage_descriptor_sampled_images: 16,
                max_per_stage_descriptor_storage_images: 4,
                max_per_stage_resources: 128,
                max_vertex_output_components: 64,
                max_fragment_input_components: 64,
                max_fragment_output_attachments: 4,
                max_fragment_combined_output_resources: 4,
                max_compute_shared_memory_size: 1 << 14,
                max_compute_work_group_count: [65_535; 3],
                max_compute_work_group_invocations: 256,
                max_compute_work_group_size: [128, 128, 64],
                max_draw_indirect_count: 1,
                max_viewport_dimensions: [4096; 2],
                min_texel_gather_offset: -8,
                max_texel_gather_offset: 7,
                max_framebuffer_width: 4096,
                max_framebuffer_height: 4096,
                max_color_attachments: 4,
                ..properties.limits
            }
        }
        Answer::Vulkan11Properties(properties) => properties.max_memory_allocation_size = 1 << 30,
        Answer::MeshShaderProperties(mesh) => {
            *mesh = vk::PhysicalDeviceMeshShaderPropertiesEXT {
                max_task_work_group_total_count: 1 << 22,
                max_task_work_group_count: [65_535; 3],
                max_task_work_group_invocations: 128,
                max_task_work_group_size: [128; 3],
                max_task_payload_size: 1 << 14,
                max_task_shared_memory_size: 1 << 15,
                max_task_payload_and_shared_memory_size: 1 << 15,
                max_mesh_work_group_total_count: 1 << 22,
                max_mesh_work_group_count: [65_535; 3],
                max_mesh_work_group_invocations: 128,
                max_mesh_work_group_size: [128; 3],
                max_mesh_shared_memory_size: 28_672,
                max_mesh_payload_and_shared_memory_size: 28_672,
                max_mesh_output_memory_size: 1 << 15,
                max_mesh_payload_and_output_memory_size: 48_128,
                max_mesh_output_components: 128,
                max_mesh_output_vertices: 256,
                max_mesh_output_primitives: 256,
                ..*mesh
            }
        }
        _ => {}
    }
}
