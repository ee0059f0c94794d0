//! Which of the machine's devices to use, and which of its queues.

use ash::{khr, vk};

use super::{Features, GpuDesc, device_name, has};
use crate::{Error, Result};

/// A device that can do all that was asked for.
pub(super) struct Choice {
    pub physical: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
    pub supported: Features,
    /// The queue families for graphics, for compute alone, and for transfers alone.
    pub graphics: u32,
    pub compute: Option<u32>,
    pub transfer: Option<u32>,
    pub is_portability_subset: bool,
}

impl Choice {
    /// The most capable of the devices that `desc` names. If none will do, the error says why the likeliest does not.
    pub(super) fn best(entry: &ash::Entry, instance: &ash::Instance, desc: &GpuDesc<'_>) -> Result<Self> {
        use vk::PhysicalDeviceType as Type;
        // SAFETY: the instance is alive.
        let devices =
            unsafe { instance.enumerate_physical_devices() }.map_err(|error| Error::NoDriver(error.to_string()))?;
        // SAFETY: the devices are of this instance.
        let all: Vec<_> = devices
            .iter()
            .map(|&device| (device, unsafe { instance.get_physical_device_properties(device) }))
            .collect();
        let is_wanted = |index: usize, name: String| match desc.device.map(|wanted| (wanted, wanted.parse::<usize>())) {
            None => true,
            Some((_, Ok(number))) if number < all.len() => number == index,
            Some((wanted, _)) => name.to_lowercase().contains(&wanted.to_lowercase()),
        };
        let rank = |kind| [Type::DISCRETE_GPU, Type::INTEGRATED_GPU, Type::VIRTUAL_GPU].map(|better| better != kind);
        let best = (all.iter().enumerate())
            .filter(|(index, (_, properties))| is_wanted(*index, device_name(properties)))
            .map(|(_, &(device, properties))| {
                (Self::new(entry, instance, device, properties, desc), properties.device_type)
            })
            .min_by_key(|(choice, kind)| (choice.is_err(), rank(*kind)));
        match (best, desc.device) {
            (Some((choice, _)), _) => choice,
            (None, Some(wanted)) if !all.is_empty() => {
                let found =
                    all.iter().enumerate().map(|(index, (_, device))| format!("{index} {}", device_name(device)));
                Err(Error::NoSuchDevice { wanted: wanted.into(), found: found.collect() })
            }
            (None, _) => Err(Error::NoDriver("no device was found".into())),
        }
    }

    fn new(
        entry: &ash::Entry,
        instance: &ash::Instance,
        physical: vk::PhysicalDevice,
        properties: vk::PhysicalDeviceProperties,
        desc: &GpuDesc<'_>,
    ) -> Result<Self> {
        use vk::QueueFlags as Can;
        let supported = Features::supported(entry, instance, physical)?;
        // SAFETY: the device is of this instance.
        let (extensions, families) = unsafe {
            (
                instance.enumerate_device_extension_properties(physical)?,
                instance.get_physical_device_queue_family_properties(physical),
            )
        };
        let lacks = |feature| Error::MissingFeature { device: device_name(&properties), feature };
        if !desc.surface_extensions.is_empty() && !has(&extensions, khr::swapchain::NAME) {
            return Err(lacks("VK_KHR_swapchain, which a window needs"));
        }
        let family = |with: Can, without: Can| {
            let fits = |family: &vk::QueueFamilyProperties| {
                family.queue_flags.contains(with)
                    && !family.queue_flags.intersects(without)
                    && family.min_image_transfer_granularity.width == 1
            };
            families.iter().position(fits).map(|index| index as u32)
        };
        Ok(Self {
            physical,
            properties,
            supported,
            graphics: family(Can::GRAPHICS | Can::COMPUTE, Can::empty()).ok_or_else(|| lacks("a graphics queue"))?,
            compute: family(Can::COMPUTE, Can::GRAPHICS),
            transfer: family(Can::TRANSFER, Can::GRAPHICS | Can::COMPUTE),
            is_portability_subset: has(&extensions, khr::portability_subset::NAME),
        })
    }
}
