//! A real, headless device with no more enabled than the graph asks for.

use std::{
    ffi::c_void,
    sync::{Mutex, PoisonError},
};

use ash::{
    ext::{debug_utils, headless_surface},
    khr, vk,
};
use cairn_framegraph::{Features, GraphDesc, QueueDesc};

/// The machine's best device, with its compute and transfer queues if it has them.
///
/// Dropping it panics if the validation layer has said anything, so it is dropped after all that was made on it.
pub struct Gpu {
    /// Its name.
    pub name: String,
    /// The device.
    pub device: ash::Device,
    instance: ash::Instance,
    physical_device: vk::PhysicalDevice,
    queues: [Option<QueueDesc>; 3],
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    messages: Box<Mutex<Vec<String>>>,
    /// A surface with no window, or null.
    pub surface: vk::SurfaceKHR,
    /// The loader.
    pub entry: ash::Entry,
}

unsafe extern "system" fn note(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    messages: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and the pointer to `Gpu::messages`, which outlives the messenger.
    let (message, messages) = unsafe { ((*data).message_as_c_str(), &*messages.cast::<Mutex<Vec<String>>>()) };
    messages.lock().unwrap_or_else(PoisonError::into_inner).push(message.unwrap_or_default().to_string_lossy().into());
    vk::FALSE
}

impl Gpu {
    /// Opens the device under the validation layer, with its synchronisation checks on.
    pub fn validated() -> Self {
        Self::open(true, false).expect("these tests need a Vulkan 1.3 device and the validation layer")
    }

    /// As [`validated`](Self::validated), with a surface to present to.
    pub fn with_surface() -> Self {
        Self::open(true, true).expect("this test needs the validation layer and VK_EXT_headless_surface")
    }

    /// Opens the device.
    pub fn open(validate: bool, presents: bool) -> Result<Self, Box<dyn std::error::Error + Send + Sync>> {
        // SAFETY: the system's loader is trusted, and each create-info points to locals that outlive its call.
        unsafe {
            let entry = ash::Entry::load()?;
            let application = vk::ApplicationInfo::default().api_version(vk::API_VERSION_1_3);
            let layers = [c"VK_LAYER_KHRONOS_validation".as_ptr()];
            let wanted =
                [(debug_utils::NAME, validate), (khr::surface::NAME, presents), (headless_surface::NAME, presents)];
            let extensions: Vec<_> = wanted.iter().filter(|wanted| wanted.1).map(|wanted| wanted.0.as_ptr()).collect();
            let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
            let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
            let mut info = vk::InstanceCreateInfo::default().application_info(&application);
            if validate {
                info = info.enabled_layer_names(&layers).push_next(&mut checks);
            }
            let instance = entry.create_instance(&info.enabled_extension_names(&extensions), None)?;
            let surface = match presents {
                true => headless_surface::Instance::new(&entry, &instance)
                    .create_headless_surface(&Default::default(), None)?,
                false => vk::SurfaceKHR::null(),
            };

            let messages = Box::<Mutex<Vec<String>>>::default();
            let mut messenger = None;
            if validate {
                use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
                let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
                    .message_severity(Severity::WARNING | Severity::ERROR)
                    .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
                    .pfn_user_callback(Some(note))
                    .user_data(std::ptr::from_ref(&*messages).cast_mut().cast());
                let utils = debug_utils::Instance::new(&entry, &instance);
                let handle = utils.create_debug_utils_messenger(&info, None)?;
                messenger = Some((utils, handle));
            }

            let properties = |gpu: &vk::PhysicalDevice| instance.get_physical_device_properties(*gpu);
            let is_cpu = |gpu: &vk::PhysicalDevice| properties(gpu).device_type == vk::PhysicalDeviceType::CPU;
            let physical_device =
                instance.enumerate_physical_devices()?.into_iter().min_by_key(is_cpu).ok_or("no device")?;
            let kinds = instance.get_physical_device_queue_family_properties(physical_device);
            let roles = [vk::QueueFlags::GRAPHICS, vk::QueueFlags::COMPUTE, vk::QueueFlags::TRANSFER];
            let best_role =
                |kind: &vk::QueueFamilyProperties| roles.into_iter().find(|&role| kind.queue_flags.contains(role));
            let families =
                roles.map(|role| kinds.iter().position(|kind| best_role(kind) == Some(role)).map(|at| at as u32));

            let queue =
                |&family| vk::DeviceQueueCreateInfo::default().queue_family_index(family).queue_priorities(&[1.0]);
            let queues: Vec<_> = families.iter().flatten().map(queue).collect();
            let mut v12 =
                vk::PhysicalDeviceVulkan12Features::default().timeline_semaphore(true).buffer_device_address(true);
            let mut v13 = vk::PhysicalDeviceVulkan13Features::default().synchronization2(true).dynamic_rendering(true);
            let info =
                vk::DeviceCreateInfo::default().queue_create_infos(&queues).push_next(&mut v12).push_next(&mut v13);
            let extensions = Vec::from_iter(presents.then_some(khr::swapchain::NAME.as_ptr()));
            let device = instance.create_device(physical_device, &info.enabled_extension_names(&extensions), None)?;
            let queues = families
                .map(|family| family.map(|family| QueueDesc { handle: device.get_device_queue(family, 0), family }));
            let name = properties(&physical_device).device_name_as_c_str()?.to_string_lossy().into_owned();
            Ok(Self { name, device, instance, physical_device, queues, messenger, messages, surface, entry })
        }
    }

    /// A graph on all of the device's queues, with device addresses, and with debug names if it is validated.
    pub fn desc(&self) -> GraphDesc<'_> {
        let [graphics, async_compute, transfer] = self.queues;
        let features = Features { device_address: true, debug_utils: self.messenger.is_some(), ..Features::default() };
        let desc = GraphDesc::new(&self.instance, self.physical_device, &self.device, graphics.expect("it can draw"));
        GraphDesc { async_compute, transfer, features, ..desc }
    }

    /// Takes what the validation layer has said so far.
    pub fn take_messages(&self) -> Vec<String> {
        std::mem::take(&mut self.messages.lock().unwrap_or_else(PoisonError::into_inner))
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: the owner has dropped all that it made, or the layer says so.
        unsafe {
            self.device.destroy_device(None);
            if self.surface != vk::SurfaceKHR::null() {
                khr::surface::Instance::new(&self.entry, &self.instance).destroy_surface(self.surface, None);
            }
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.instance.destroy_instance(None);
        }
        let messages = self.take_messages();
        assert!(messages.is_empty() || std::thread::panicking(), "{}", messages[..messages.len().min(3)].join("\n\n"));
    }
}
