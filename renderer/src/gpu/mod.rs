//! A Vulkan instance and device, for programs that have none of their own.

mod features;
mod validation;

use std::ffi::CStr;
use std::mem::ManuallyDrop;

use ash::{ext, khr, vk};
use cairn_framegraph::{Graph, GraphDesc, QueueDesc};

pub use features::{FeatureRequest, Features};
pub use validation::ValidationLog;

use crate::{Error, Result};

/// What kind of [`Gpu`] to open.
#[derive(Clone, Debug)]
pub struct GpuDesc<'a> {
    /// Part of a device's name, or its index. By default, the most capable one.
    pub device: Option<&'a str>,
    /// Runs under the Khronos validation layer, synchronization checks included.
    pub validate: bool,
    /// The instance extensions that a window's surface needs. If there are any, the device can have a swapchain.
    pub surface_extensions: &'a [&'static CStr],
    /// The optional features to use where the device has them.
    pub features: Features,
    /// Whether to use separate compute and transfer queues where the device has them.
    pub extra_queues: bool,
}

impl Default for GpuDesc<'_> {
    fn default() -> Self {
        Self { device: None, validate: false, surface_extensions: &[], features: Features::ALL, extra_queues: true }
    }
}

/// An instance, a device with what the renderer needs, and a frame graph on it.
///
/// The device lives until this and everything made from it are dropped, in any order.
pub struct Gpu {
    /// The frame graph.
    pub graph: Graph,
    entry: ash::Entry,
    features: Features,
    properties: vk::PhysicalDeviceProperties,
    log: ValidationLog,
}

/// Destroys the Vulkan objects once the frame graph's last resource is gone.
struct Owner {
    entry: ManuallyDrop<ash::Entry>,
    instance: ash::Instance,
    messenger: vk::DebugUtilsMessengerEXT,
    device: Option<ash::Device>,
    log: ValidationLog,
    debug_utils: bool,
}

impl Drop for Owner {
    fn drop(&mut self) {
        // SAFETY: nothing made from these is left. The loader stays loaded: some drivers leave threads running in it.
        unsafe {
            if let Some(device) = &self.device {
                device.destroy_device(None);
            }
            if self.messenger != vk::DebugUtilsMessengerEXT::null() {
                ext::debug_utils::Instance::new(&self.entry, &self.instance)
                    .destroy_debug_utils_messenger(self.messenger, None);
            }
            self.instance.destroy_instance(None);
        }
    }
}

impl Gpu {
    /// Opens a device.
    pub fn new(desc: &GpuDesc<'_>) -> Result<Self> {
        // SAFETY: the system's Vulkan loader is trusted.
        unsafe { Self::with_entry(ash::Entry::load().map_err(|error| Error::NoDriver(error.to_string()))?, desc) }
    }

    /// Opens a device through a loader of your own, such as a linked MoltenVK. The loader is never unloaded.
    ///
    /// # Safety
    ///
    /// `entry` behaves as Vulkan's specification says.
    pub unsafe fn with_entry(entry: ash::Entry, desc: &GpuDesc<'_>) -> Result<Self> {
        let mut owner = create_instance(ManuallyDrop::new(entry), desc)?;
        let instance = owner.instance.clone();
        let (physical, properties, supported) = choose_device(&instance, desc.device)?;
        let features = supported.intersection(desc.features);
        let families = queue_families(&instance, physical, desc.extra_queues);
        let Some(graphics) = families[0] else {
            return Err(Error::MissingFeature { device: device_name(&properties), feature: "a graphics queue" });
        };

        let mut request = features.request();
        if !desc.surface_extensions.is_empty() {
            request.extensions.push(khr::swapchain::NAME);
        }
        // SAFETY: the device is of this instance.
        let extensions = unsafe { instance.enumerate_device_extension_properties(physical) }?;
        if extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(khr::portability_subset::NAME)) {
            request.extensions.push(khr::portability_subset::NAME);
        }
        let queue_info =
            |&family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> = families.iter().flatten().map(queue_info).collect();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: the device has these features and distinct queue families.
        let device = unsafe { request.create_device(&instance, physical, info) }?;
        owner.device = Some(device.clone());

        // SAFETY: the device was created with one queue of each of these families.
        let queue = |family| QueueDesc { handle: unsafe { device.get_device_queue(family, 0) }, family };
        let mut graph = GraphDesc::new(&instance, physical, &device, queue(graphics));
        graph.async_compute = families[1].map(queue);
        graph.transfer = families[2].map(queue);
        graph.features.device_address = true;
        graph.features.mesh_shader = features.mesh_shaders;
        graph.features.debug_utils = owner.debug_utils;
        let (entry, log) = ((*owner.entry).clone(), owner.log.clone());
        graph.owner = Some(Box::new(owner));
        // SAFETY: the device has what the graph needs, and its owner keeps it alive for as long as the graph does.
        Ok(Self { graph: unsafe { Graph::new(graph) }?, entry, features, properties, log })
    }

    /// The Vulkan loader, for making a surface. The instance and the device are in `graph.device()`.
    pub fn entry(&self) -> &ash::Entry {
        &self.entry
    }

    /// The optional features that are enabled.
    pub fn features(&self) -> Features {
        self.features
    }

    /// The device's name.
    pub fn name(&self) -> String {
        device_name(&self.properties)
    }

    /// Whether the device is a software one, such as lavapipe.
    pub fn is_cpu(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// What the validation layer has said.
    pub fn validation_log(&self) -> &ValidationLog {
        &self.log
    }
}

pub(crate) fn device_name(properties: &vk::PhysicalDeviceProperties) -> String {
    properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into_owned()
}

fn create_instance(entry: ManuallyDrop<ash::Entry>, desc: &GpuDesc<'_>) -> Result<Owner> {
    // SAFETY: no layer is named.
    let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
    let has = |name| offered.iter().any(|found| found.extension_name_as_c_str() == Ok(name));
    let optional = [ext::debug_utils::NAME, khr::portability_enumeration::NAME].into_iter().filter(|&name| has(name));
    let extensions: Vec<_> = optional.chain(desc.surface_extensions.iter().copied()).map(CStr::as_ptr).collect();

    let log = ValidationLog::default();
    let settings = validation::SETTINGS.each_ref().map(|(name, value)| vk::LayerSettingEXT {
        value_count: 1,
        p_values: std::ptr::from_ref(value).cast(),
        ..vk::LayerSettingEXT::default()
            .layer_name(validation::LAYER)
            .setting_name(name)
            .ty(vk::LayerSettingTypeEXT::BOOL32)
    });
    let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
    let layers = [validation::LAYER.as_ptr()];
    let application = vk::ApplicationInfo::default().engine_name(c"Cairn").api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    if has(khr::portability_enumeration::NAME) {
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    if desc.validate {
        // SAFETY: the name is a valid string.
        let of_layer = unsafe { entry.enumerate_instance_extension_properties(Some(validation::LAYER)) };
        let of_layer = of_layer.map_err(|_| Error::NoValidationLayer)?;
        info = info.enabled_layer_names(&layers);
        if of_layer.iter().any(|found| found.extension_name_as_c_str() == Ok(ext::layer_settings::NAME)) {
            // The layer reads these without the extension being enabled, which older loaders would refuse.
            info = info.push_next(&mut settings);
        }
    }
    // SAFETY: everything that `info` points to is alive.
    let instance = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
        Err(error @ vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDriver(error.to_string())),
        other => other?,
    };
    let debug_utils = has(ext::debug_utils::NAME);
    let mut owner = Owner { entry, instance, messenger: Default::default(), device: None, log, debug_utils };
    if desc.validate {
        let debug = ext::debug_utils::Instance::new(&owner.entry, &owner.instance);
        // SAFETY: the owner holds the log for as long as the messenger.
        owner.messenger = unsafe { debug.create_debug_utils_messenger(&owner.log.messenger_info(), None) }?;
    }
    Ok(owner)
}

fn choose_device(
    instance: &ash::Instance,
    wanted: Option<&str>,
) -> Result<(vk::PhysicalDevice, vk::PhysicalDeviceProperties, Features)> {
    // SAFETY: the instance is alive.
    let devices =
        unsafe { instance.enumerate_physical_devices() }.map_err(|error| Error::NoDriver(error.to_string()))?;
    // SAFETY: the devices are of this instance.
    let all: Vec<_> =
        devices.iter().map(|&device| (device, unsafe { instance.get_physical_device_properties(device) })).collect();
    let is_wanted = |index: usize, name: String| match wanted.map(|wanted| (wanted, wanted.parse::<usize>())) {
        None => true,
        Some((_, Ok(number))) if number < all.len() => number == index,
        Some((wanted, _)) => name.to_lowercase().contains(&wanted.to_lowercase()),
    };
    let best = all
        .iter()
        .enumerate()
        .filter(|(index, (_, properties))| is_wanted(*index, device_name(properties)))
        .map(|(_, &(device, properties))| (device, properties, Features::supported(instance, device)))
        .min_by_key(|(_, properties, features)| {
            use vk::PhysicalDeviceType as Type;
            let rank = [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU]
                .map(|kind| kind != properties.device_type);
            (features.is_err(), rank)
        });
    match (best, wanted) {
        (Some((device, properties, features)), _) => Ok((device, properties, features?)),
        (None, Some(wanted)) if !all.is_empty() => {
            let found = all.iter().enumerate().map(|(index, (_, device))| format!("{index} {}", device_name(device)));
            Err(Error::NoSuchDevice { wanted: wanted.into(), found: found.collect() })
        }
        (None, _) => Err(Error::NoDriver("no device was found".into())),
    }
}

/// The families for graphics, for compute alone, and for transfers alone.
fn queue_families(instance: &ash::Instance, physical: vk::PhysicalDevice, extra: bool) -> [Option<u32>; 3] {
    use vk::QueueFlags as Can;
    // SAFETY: the device is of this instance.
    let families = unsafe { instance.get_physical_device_queue_family_properties(physical) };
    let find = |with: Can, without: Can| {
        let fits = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(with)
                && !family.queue_flags.intersects(without)
                && family.min_image_transfer_granularity.width == 1
        };
        families.iter().position(fits).map(|index| index as u32)
    };
    [
        find(Can::GRAPHICS | Can::COMPUTE, Can::empty()),
        find(Can::COMPUTE, Can::GRAPHICS).filter(|_| extra),
        find(Can::TRANSFER, Can::GRAPHICS | Can::COMPUTE).filter(|_| extra),
    ]
}
