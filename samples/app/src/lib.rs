//! The window, camera, overlay and flags that Cairn's programs share.
