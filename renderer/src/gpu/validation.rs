//! Collects what the Khronos validation layer says.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// What the layer is to check.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Checks {
    /// The calls, and their synchronization.
    Calls,
    /// What shaders do as they run, and the arguments of indirect commands.
    Shaders,
    /// The same but for the bounds of addresses and descriptors. The code that the layer adds for those finds its
    /// tables through a buffer, which lavapipe 26.2 reads as null in a branch that no invocation takes, and then follows.
    ShadersInSoftware,
}

pub(super) fn settings(checks: Checks) -> [vk::LayerSettingEXT<'static>; 7] {
    let switch = |(name, is_on): (&'static CStr, bool)| {
        let value: &'static vk::Bool32 = if is_on { &vk::TRUE } else { &vk::FALSE };
        let setting = vk::LayerSettingEXT::default().layer_name(LAYER).setting_name(name);
        let p_values = std::ptr::from_ref(value).cast();
        vk::LayerSettingEXT { ty: vk::LayerSettingTypeEXT::BOOL32, value_count: 1, p_values, ..setting }
    };
    let switches = [
        (c"gpuav_enable", checks != Checks::Calls),
        (c"gpuav_buffer_address_oob", checks == Checks::Shaders),
        (c"gpuav_descriptor_checks", checks == Checks::Shaders),
        (c"validate_core", checks == Checks::Calls),
        (c"validate_sync", checks == Checks::Calls),
        // Without this, synchronization validation sees no access of a shader.
        (c"syncval_shader_accesses_heuristic", true),
        // With this, the layer falls silent after a few repeats.
        (c"enable_message_limit", false),
    ];
    switches.map(switch)
}

/// The warnings and errors of the validation layer, which also go to standard error. Clones share them, so that one
/// can outlive the [`Gpu`](super::Gpu) and see what was left undestroyed.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

/// Warnings that are not about the program.
const HARMLESS: [&CStr; 2] = [
    // Lists the features that GPU-assisted validation has enabled for itself.
    c"WARNING-Setting-Limit-Adjusted",
    // A loader that is older than the driver looks for functions that it does not know on the device too.
    c"WARNING-vkGetDeviceProcAddr-device",
];

/// A broken frame repeats its messages for as long as the program runs.
const MOST_KEPT: usize = 100;

impl ValidationLog {
    /// Removes and returns the messages so far, or the first hundred of them.
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().unwrap_or_else(PoisonError::into_inner))
    }

    /// The log must outlive whatever is created from this.
    pub(super) fn messenger_info(&self) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(
                vk::DebugUtilsMessageSeverityFlagsEXT::WARNING | vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
            )
            .message_type(vk::DebugUtilsMessageTypeFlagsEXT::VALIDATION)
            .pfn_user_callback(Some(receive))
            .user_data(Arc::as_ptr(&self.0).cast_mut().cast())
    }
}

unsafe extern "system" fn receive(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    // SAFETY: the layer passes valid data, and `log` is the pointer from `messenger_info`, whose target is alive.
    let (id, message, log) =
        unsafe { ((*data).message_id_name_as_c_str(), (*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    if id.is_some_and(|id| HARMLESS.contains(&id)) {
        return vk::FALSE;
    }
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    eprintln!("validation: {message}");
    let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
    if log.len() < MOST_KEPT {
        log.push(message);
    }
    vk::FALSE
}
