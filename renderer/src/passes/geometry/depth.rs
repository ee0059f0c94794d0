//! A view's finished depth, as an image to sample and as an attachment.

use ash::vk;
use cairn_framegraph::{BufferHandle, Frame, ImageHandle, Transfer};

/// Depth that a compute pass can write.
pub(crate) const MERGED_FORMAT: vk::Format = vk::Format::R32_SFLOAT;

pub(crate) struct Depth {
    attachment: ImageHandle,
    /// The same values, as a compute pass wrote them. While everything samples this, the graph culls the copy that
    /// fills the attachment.
    pub(super) merged: Option<ImageHandle>,
}

impl Depth {
    pub(super) fn new(attachment: ImageHandle) -> Self {
        Self { attachment, merged: None }
    }

    /// For `texelFetch`.
    pub(crate) fn sampled(&self) -> &ImageHandle {
        self.merged.as_ref().unwrap_or(&self.attachment)
    }

    /// For a pass that only tests depth.
    pub(crate) fn attachment(&self) -> &ImageHandle {
        &self.attachment
    }

    /// For a pass that writes depth.
    pub(crate) fn attachment_mut(&mut self) -> &mut ImageHandle {
        self.merged = None;
        &mut self.attachment
    }

    pub(crate) fn into_attachment(self) -> ImageHandle {
        self.attachment
    }

    /// Takes a buffer with a new depth for each pixel.
    pub(crate) fn replace(&mut self, frame: &mut Frame<'_>, values: &BufferHandle) {
        self.merged = None;
        self.fill_attachment(frame, values);
    }

    /// A compute shader cannot write a depth attachment, but a copy from a buffer can.
    pub(super) fn fill_attachment(&mut self, frame: &mut Frame<'_>, values: &BufferHandle) {
        let mut pass = frame.pass("copy depth");
        let (source, target) = (pass.read(values, Transfer), pass.overwrite(&mut self.attachment, Transfer));
        pass.record(move |cx| {
            let region =
                vk::BufferImageCopy::default().image_subresource(cx.layers(target)).image_extent(cx.extent(target));
            let (buffer, image) = (cx.buffer(source), cx.image(target));
            // SAFETY: both are declared, and the buffer holds a depth between 0 and 1 for each pixel.
            unsafe { cx.device().cmd_copy_buffer_to_image(cx.commands(), buffer, image, cx.layout(target), &[region]) }
        });
    }
}
