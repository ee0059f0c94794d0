//! Collects what the Khronos validation layer says.

use std::ffi::{CStr, c_void};
use std::sync::{Arc, Mutex, PoisonError};

use ash::vk;

pub(super) const LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

/// Synchronization validation sees shader accesses only with the second of these, and the layer falls silent after a
/// few repeats without the third.
pub(super) const SETTINGS: [(&CStr, vk::Bool32); 3] = [
    (c"validate_sync", vk::TRUE),
    (c"syncval_shader_accesses_heuristic", vk::TRUE),
    (c"enable_message_limit", vk::FALSE),
];

/// The warnings and errors of the validation layer, which also go to standard error. Clones share them, so that one
/// can outlive the [`Gpu`](super::Gpu) and see what was left undestroyed.
#[derive(Clone, Debug, Default)]
pub struct ValidationLog(Arc<Mutex<Vec<String>>>);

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
    let (message, log) = unsafe { ((*data).message_as_c_str(), &*log.cast::<Mutex<Vec<String>>>()) };
    let message = message.unwrap_or_default().to_string_lossy().into_owned();
    eprintln!("validation: {message}");
    let mut log = log.lock().unwrap_or_else(PoisonError::into_inner);
    if log.len() < MOST_KEPT {
        log.push(message);
    }
    vk::FALSE
}
