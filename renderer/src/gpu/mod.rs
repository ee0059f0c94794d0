//! A Vulkan instance and device, for programs that have none of their own.

mod choice;
mod features;
mod needs;
mod validation;

use std::ffi::CStr;
use std::mem::ManuallyDrop;

use ash::{ext, khr, vk};
use cairn_framegraph::{Graph, GraphDesc, QueueDesc};

pub use features::{FeatureRequest, Features};
pub use validation::ValidationLog;

use self::choice::Choice;
use self::validation::Checks;
use crate::{Error, Result};

/// What kind of [`Gpu`] to open.
#[derive(Clone, Debug)]
pub struct GpuDesc<'a> {
    /// Part of a device's name, or its index. By default, the most capable one.
    pub device: Option<&'a str>,
    /// Runs under the Khronos validation layer, synchronization checks included.
    pub validate: bool,
    /// Runs under that layer's GPU-assisted checks instead, which watch each address and descriptor that a shader
    /// uses. Pipelines and frames take many times longer, and transients share no memory. A software device gets
    /// only some of the checks.
    pub validate_shaders: bool,
    /// The instance extensions that a window's surface needs. If there are any, the device can have a swapchain.
    pub surface_extensions: &'a [&'static CStr],
    /// The optional features to use where the device has them.
    pub features: Features,
    /// Whether to use separate compute and transfer queues where the device has them.
    pub extra_queues: bool,
}

impl Default for GpuDesc<'_> {
    fn default() -> Self {
        Self {
            device: None,
            validate: false,
            validate_shaders: false,
            surface_extensions: &[],
            features: Features::ALL,
            extra_queues: true,
        }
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
        let entry = ManuallyDrop::new(entry);
        let open = |checks| -> Result<_> {
            let owner = create_instance(entry.clone(), desc, checks)?;
            Ok((Choice::best(&entry, &owner.instance, desc)?, owner))
        };
        let mut opened =
            open(if desc.validate_shaders { Some(Checks::Shaders) } else { desc.validate.then_some(Checks::Calls) })?;
        if desc.validate_shaders && opened.0.properties.device_type == vk::PhysicalDeviceType::CPU {
            opened = open(Some(Checks::ShadersInSoftware))?;
        }
        let (choice, mut owner) = opened;
        let Choice { physical, properties, supported, graphics, compute, transfer, is_portability_subset } = choice;
        let instance = owner.instance.clone();
        let features = supported.intersection(desc.features);
        let [compute, transfer] = [compute, transfer].map(|family| family.filter(|_| desc.extra_queues));

        let mut request = features.request();
        request.extensions.extend((!desc.surface_extensions.is_empty()).then_some(khr::swapchain::NAME));
        request.extensions.extend(is_portability_subset.then_some(khr::portability_subset::NAME));
        let queue_info =
            |&family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
        let queues: Vec<_> = [Some(graphics), compute, transfer].iter().flatten().map(queue_info).collect();
        let info = vk::DeviceCreateInfo::default().queue_create_infos(&queues);
        // SAFETY: the device has these features and distinct queue families.
        let device = unsafe { request.create_device(&instance, physical, info) }?;
        owner.device = Some(device.clone());

        // SAFETY: the device was created with one queue of each of these families.
        let queue = |family| QueueDesc { handle: unsafe { device.get_device_queue(family, 0) }, family };
        let mut graph = GraphDesc::new(&instance, physical, &device, queue(graphics));
        graph.async_compute = compute.map(queue);
        graph.transfer = transfer.map(queue);
        graph.features.device_address = true;
        graph.features.mesh_shader = features.mesh_shaders;
        graph.features.debug_utils = owner.debug_utils;
        if desc.validate_shaders {
            // Version 1.4.341 of the layer reports an access that crosses the edge of any overlapping buffer. It also
            // frees its copy of a descriptor set when that is written again, though the last frame still reads it.
            (graph.aliasing, graph.frames_in_flight) = (false, 1);
        }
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

fn has(extensions: &[vk::ExtensionProperties], name: &CStr) -> bool {
    extensions.iter().any(|found| found.extension_name_as_c_str() == Ok(name))
}

fn create_instance(entry: ManuallyDrop<ash::Entry>, desc: &GpuDesc<'_>, checks: Option<Checks>) -> Result<Owner> {
    // SAFETY: no layer is named.
    let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
    if let Some(name) = desc.surface_extensions.iter().find(|name| !has(&offered, name)) {
        return Err(Error::NoSurfaceExtension(name.to_string_lossy().into_owned()));
    }
    let optional =
        [ext::debug_utils::NAME, khr::portability_enumeration::NAME].into_iter().filter(|name| has(&offered, name));
    let extensions: Vec<_> = optional.chain(desc.surface_extensions.iter().copied()).map(CStr::as_ptr).collect();

    let log = ValidationLog::default();
    let settings = validation::settings(checks.unwrap_or(Checks::Calls));
    let mut settings = vk::LayerSettingsCreateInfoEXT::default().settings(&settings);
    let layers = [validation::LAYER.as_ptr()];
    let application = vk::ApplicationInfo::default().engine_name(c"Cairn").api_version(vk::API_VERSION_1_3);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    if has(&offered, khr::portability_enumeration::NAME) {
        info = info.flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    if checks.is_some() {
        // SAFETY: the name is a valid string.
        let of_layer = unsafe { entry.enumerate_instance_extension_properties(Some(validation::LAYER)) };
        let of_layer = of_layer.map_err(|_| Error::NoValidationLayer)?;
        info = info.enabled_layer_names(&layers);
        if has(&of_layer, ext::layer_settings::NAME) {
            // The layer reads these without the extension being enabled, which older loaders would refuse.
            info = info.push_next(&mut settings);
        }
    }
    // SAFETY: everything that `info` points to is alive.
    let instance = match unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) } {
        Err(error @ vk::Result::ERROR_INCOMPATIBLE_DRIVER) => return Err(Error::NoDriver(error.to_string())),
        other => other?,
    };
    let debug_utils = has(&offered, ext::debug_utils::NAME);
    let mut owner = Owner { entry, instance, messenger: Default::default(), device: None, log, debug_utils };
    if checks.is_some() {
        let debug = ext::debug_utils::Instance::new(&owner.entry, &owner.instance);
        // SAFETY: the owner holds the log for as long as the messenger.
        owner.messenger = unsafe { debug.create_debug_utils_messenger(&owner.log.messenger_info(), None) }?;
    }
    Ok(owner)
}
