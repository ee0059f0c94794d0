//! Which view of an image an access needs.

use ash::{prelude::VkResult, vk};

use crate::{Device, ImageDesc, declare::Access, format, handle::Subresources};

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ViewDesc {
    range: Subresources,
    kind: vk::ImageViewType,
    aspects: vk::ImageAspectFlags,
}

pub(crate) fn allows_views(usage: vk::ImageUsageFlags) -> bool {
    !(vk::ImageUsageFlags::TRANSFER_SRC | vk::ImageUsageFlags::TRANSFER_DST).contains(usage)
}

impl ViewDesc {
    pub(crate) fn whole(image: &ImageDesc) -> Self {
        Self { range: image.whole(), kind: image.kind, aspects: format::main_aspect(image.format) }
    }

    /// The view through which an access reaches an image, unless it is a transfer.
    #[inline]
    pub(crate) fn of(access: &Access, image: &ImageDesc) -> Option<Self> {
        use vk::ImageViewType as Kind;
        let usage = vk::ImageUsageFlags::from_raw(access.flags.usage);
        let attached = access.is_attachment() && !usage.contains(vk::ImageUsageFlags::SAMPLED);
        let is_line = matches!(image.kind, Kind::TYPE_1D | Kind::TYPE_1D_ARRAY);
        let kind = match u32::from(access.range.layers) {
            layers if layers == image.layers && !(attached && image.is_cube()) => image.kind,
            1 if is_line => Kind::TYPE_1D,
            1 => Kind::TYPE_2D,
            _ if is_line => Kind::TYPE_1D_ARRAY,
            _ => Kind::TYPE_2D_ARRAY,
        };
        let aspects = if attached { image.aspects() } else { format::main_aspect(image.format) };
        allows_views(usage).then_some(Self { range: access.range, kind, aspects })
    }

    pub(crate) fn create(
        self,
        device: &Device,
        image: vk::Image,
        format: vk::Format,
        name: &str,
    ) -> VkResult<vk::ImageView> {
        let range = self.range.to_vk(self.aspects);
        let info = vk::ImageViewCreateInfo::default().image(image).view_type(self.kind).format(format);
        // SAFETY: the image is bound to memory, and the range and kind were derived from its description.
        let view = unsafe { device.raw().create_image_view(&info.subresource_range(range), None) }?;
        device.set_name(view, name);
        Ok(view)
    }

    /// Creates a view that is destroyed when the current frame has completed.
    pub(crate) fn create_for_one_frame(
        self,
        device: &Device,
        image: vk::Image,
        format: vk::Format,
        name: &str,
    ) -> VkResult<vk::ImageView> {
        let view = self.create(device, image, format, name)?;
        // SAFETY: only this frame knows the view, and it has completed by then.
        device.retire(move |device| unsafe { device.destroy_image_view(view, None) });
        Ok(view)
    }
}
