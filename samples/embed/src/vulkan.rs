//! The engine's instance, device and queues, which it lends to a graph.

use std::ffi::{CStr, c_char};

use anyhow::{Context, Result};
use ash::{khr, vk};
use cairn_framegraph::{Graph, GraphDesc, QueueDesc};

use crate::{Program, allocator::Dedicated};

/// All that the engine wants of a device. The program adds its features.
pub struct DeviceRecipe<'a> {
    /// The loader.
    pub entry: &'a ash::Entry,
    /// The instance.
    pub instance: &'a ash::Instance,
    /// The device that the engine chose.
    pub physical: vk::PhysicalDevice,
    /// The queues.
    pub info: vk::DeviceCreateInfo<'a>,
    /// The device extensions.
    pub extensions: Vec<&'static CStr>,
}

/// To be dropped after the graph, and all that was made through it.
pub(crate) struct Vulkan {
    pub(crate) entry: ash::Entry,
    pub(crate) instance: ash::Instance,
    pub(crate) physical: vk::PhysicalDevice,
    pub(crate) device: ash::Device,
    pub(crate) graphics: QueueDesc,
}

impl Vulkan {
    pub(crate) fn new<P: Program>(
        setup: &mut P::Setup,
        validate: bool,
        surface_extensions: &[*const c_char],
    ) -> Result<(Self, Graph)> {
        // SAFETY: the system's loader is trusted, each create-info points to locals that outlive its call, the program
        // enables what it tells the graph, and the callers drop `Self` last.
        unsafe {
            let entry = ash::Entry::load().context("cannot load Vulkan")?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let layers = Vec::from_iter(validate.then_some(c"VK_LAYER_KHRONOS_validation".as_ptr()));
            // MoltenVK is listed only if the instance asks for it, and must then be told that its limits are known.
            let has = |offered: Vec<vk::ExtensionProperties>, name: &'static CStr| {
                offered.iter().any(|found| found.extension_name_as_c_str() == Ok(name)).then_some(name)
            };
            let portable =
                has(entry.enumerate_instance_extension_properties(None)?, khr::portability_enumeration::NAME);
            let extensions: Vec<_> = surface_extensions.iter().copied().chain(portable.map(CStr::as_ptr)).collect();
            let info = vk::InstanceCreateInfo::default()
                .flags(portable.map(|_| vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR).unwrap_or_default())
                .application_info(&application)
                .enabled_layer_names(&layers)
                .enabled_extension_names(&extensions);
            let instance = entry.create_instance(&info, None).context("cannot create a Vulkan instance")?;
            let properties = |&physical: &vk::PhysicalDevice| instance.get_physical_device_properties(physical);
            let physical = (instance.enumerate_physical_devices()?.into_iter())
                .filter(|physical| properties(physical).api_version >= vk::API_VERSION_1_3)
                .min_by_key(|physical| properties(physical).device_type != vk::PhysicalDeviceType::DISCRETE_GPU)
                .context("no device has Vulkan 1.3")?;

            let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
            let families = instance.get_physical_device_queue_family_properties(physical);
            let family = |flags| {
                (0u32..).zip(&families).find(|(_, family)| family.queue_flags & both == flags).map(|found| found.0)
            };
            let (graphics, compute) =
                (family(both).context("the device cannot draw")?, family(vk::QueueFlags::COMPUTE));
            let one_queue =
                |family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
            let queues: Vec<_> = [graphics].into_iter().chain(compute).map(one_queue).collect();
            let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
            let mut extensions = Vec::from_iter((!surface_extensions.is_empty()).then_some(khr::swapchain::NAME));
            extensions
                .extend(has(instance.enumerate_device_extension_properties(physical)?, khr::portability_subset::NAME));
            let (device, features) = P::create_device(
                setup,
                DeviceRecipe { entry: &entry, instance: &instance, physical, info, extensions },
            )?;

            let queue = |family| QueueDesc { handle: device.get_device_queue(family, 0), family };
            let (graphics, async_compute) = (queue(graphics), compute.map(queue));
            let memory = instance.get_physical_device_memory_properties(physical);
            let vulkan = Self { entry, instance, physical, device, graphics };
            let graph = Graph::new(GraphDesc {
                async_compute,
                features,
                allocator: Some(Box::new(Dedicated { device: vulkan.device.clone(), memory })),
                ..GraphDesc::new(&vulkan.instance, physical, &vulkan.device, graphics)
            })?;
            Ok((vulkan, graph))
        }
    }
}

impl Drop for Vulkan {
    fn drop(&mut self) {
        // SAFETY: everything made on them is gone.
        unsafe {
            self.device.destroy_device(None);
            self.instance.destroy_instance(None);
        }
    }
}
