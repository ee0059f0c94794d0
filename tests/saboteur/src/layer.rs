//! The saboteur as a Vulkan layer, for a program that opens one instance and one device.

use std::collections::HashMap;
use std::env::{self, consts};
use std::ffi::{CStr, c_char, c_void};
use std::mem::transmute;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;
use std::sync::OnceLock;

use ash::vk;

use crate::{Erased, GET_DEVICE_PROC_ADDR, answers, calls, saboteur_get_device_proc_addr, stand_in};

const NAME: &str = "VK_LAYER_CAIRN_saboteur";
/// The faults, as JSON. Without it, the layer weakens the device instead.
const FAULTS: &str = "CAIRN_SABOTEUR_FAULTS";

/// Has the calls of a name with these numbers, from 1, give a result. The program prints `sabotaged CALL` for each.
/// The layer's manifest is written to `folder`.
pub fn fail(program: &mut Command, folder: &Path, faults: &[(&str, RangeInclusive<u32>, vk::Result)]) {
    let faults = faults.iter().map(|(call, numbers, result)| (call, numbers, result.as_raw()));
    install(program, folder).env(FAULTS, serde_json::to_string(&Vec::from_iter(faults)).unwrap());
    program.env("VK_INSTANCE_LAYERS", NAME);
}

/// Gives the device the lowest limits that the renderer accepts. The validation layer sees them too, and so enforces them.
pub fn weaken(program: &mut Command, folder: &Path) {
    let layers = env::join_paths(["VK_LAYER_KHRONOS_validation", NAME]).unwrap();
    install(program, folder).env("VK_INSTANCE_LAYERS", layers);
}

fn install<'a>(program: &'a mut Command, folder: &Path) -> &'a mut Command {
    // Cargo puts this crate's library beside the test that depends on it.
    let library = format!("{}cairn_saboteur{}", consts::DLL_PREFIX, consts::DLL_SUFFIX);
    let library = env::current_exe().unwrap().with_file_name(library);
    assert!(library.exists(), "{} is missing, and the loader would go on without it", library.display());
    let functions = serde_json::json!({
        "vkGetInstanceProcAddr": "saboteur_get_instance_proc_addr",
        "vkGetDeviceProcAddr": "saboteur_get_device_proc_addr",
    });
    let layer = serde_json::json!({
        "name": NAME, "type": "GLOBAL", "library_path": library, "functions": functions,
        "api_version": "1.3.0", "implementation_version": "1", "description": "Makes calls fail",
    });
    let manifest = folder.join("saboteur.json");
    std::fs::write(&manifest, serde_json::json!({ "file_format_version": "1.0.0", "layer": layer }).to_string())
        .unwrap();
    let others = env::var_os("VK_ADD_LAYER_PATH").unwrap_or_default();
    program.env("VK_ADD_LAYER_PATH", env::join_paths(env::split_paths(&others).chain([manifest])).unwrap())
}

fn take_orders() {
    let Ok(faults) = env::var(FAULTS) else { return answers::set_disguise(answers::weakest) };
    let faults: Vec<(String, RangeInclusive<u32>, i32)> = serde_json::from_str(&faults).unwrap();
    let mut counts = HashMap::new();
    calls::set_rule(move |call| {
        let number = *counts.entry(call.to_owned()).and_modify(|count| *count += 1).or_insert(1);
        let fault = faults.iter().find(|fault| fault.0 == call && fault.1.contains(&number))?;
        eprintln!("sabotaged {call}");
        Some(vk::Result::from_raw(fault.2))
    });
}

/// `VkLayerInstanceLink` or `VkLayerDeviceLink`: the way to the next layer.
#[repr(C)]
struct Link {
    next: *const Link,
    get_instance_proc_addr: vk::PFN_vkGetInstanceProcAddr,
    /// Something else in an instance's link.
    get_device_proc_addr: Option<vk::PFN_vkGetDeviceProcAddr>,
}

/// `VkLayerInstanceCreateInfo` or `VkLayerDeviceCreateInfo`, which holds a link if its function is 0.
#[repr(C)]
struct LoaderInfo {
    kind: vk::StructureType,
    next: *mut LoaderInfo,
    function: i32,
    link: *const Link,
}

/// Takes this layer's link out of a create-info that the loader has made.
unsafe fn take_link<'a>(mut info: *mut LoaderInfo, kind: vk::StructureType) -> &'a Link {
    // SAFETY: the loader gives each layer a chain that holds a link, and expects the layer to move it on.
    unsafe {
        while (*info).kind != kind || (*info).function != 0 {
            info = (*info).next;
        }
        let link = &*(*info).link;
        (*info).link = link.next;
        link
    }
}

static BELOW: OnceLock<(vk::Instance, vk::PFN_vkGetInstanceProcAddr)> = OnceLock::new();

type CreateInstance = unsafe extern "system" fn(*mut LoaderInfo, *const c_void, *mut vk::Instance) -> vk::Result;
type CreateDevice = unsafe extern "system" fn(usize, *mut LoaderInfo, *const c_void, *mut vk::Device) -> vk::Result;

unsafe extern "system" fn create_instance(
    info: *mut LoaderInfo,
    callbacks: *const c_void,
    made: *mut vk::Instance,
) -> vk::Result {
    take_orders();
    // SAFETY: the caller keeps the loader's rules for layers, and the name tells the function's type.
    unsafe {
        let below = take_link(info, vk::StructureType::LOADER_INSTANCE_CREATE_INFO).get_instance_proc_addr;
        let create = below(vk::Instance::null(), c"vkCreateInstance".as_ptr()).unwrap();
        let result = transmute::<Erased, CreateInstance>(create)(info, callbacks, made);
        BELOW.set((*made, below)).unwrap();
        result
    }
}

unsafe extern "system" fn create_device(
    gpu: usize,
    info: *mut LoaderInfo,
    callbacks: *const c_void,
    made: *mut vk::Device,
) -> vk::Result {
    // SAFETY: as above.
    unsafe {
        let link = take_link(info, vk::StructureType::LOADER_DEVICE_CREATE_INFO);
        GET_DEVICE_PROC_ADDR.set(link.get_device_proc_addr.unwrap()).unwrap();
        let create = (link.get_instance_proc_addr)(BELOW.get().unwrap().0, c"vkCreateDevice".as_ptr()).unwrap();
        transmute::<Erased, CreateDevice>(create)(gpu, info, callbacks, made)
    }
}

#[unsafe(no_mangle)]
unsafe extern "system" fn saboteur_get_instance_proc_addr(
    instance: vk::Instance,
    name: *const c_char,
) -> vk::PFN_vkVoidFunction {
    // SAFETY: the caller keeps Vulkan's rules, and the name tells the function's type.
    unsafe {
        Some(match CStr::from_ptr(name).to_bytes() {
            b"vkCreateInstance" => transmute::<CreateInstance, Erased>(create_instance),
            b"vkCreateDevice" => transmute::<CreateDevice, Erased>(create_device),
            b"vkGetInstanceProcAddr" => {
                transmute::<vk::PFN_vkGetInstanceProcAddr, Erased>(saboteur_get_instance_proc_addr)
            }
            b"vkGetDeviceProcAddr" => transmute::<vk::PFN_vkGetDeviceProcAddr, Erased>(saboteur_get_device_proc_addr),
            _ => stand_in(name, BELOW.get()?.1(instance, name)?),
        })
    }
}
