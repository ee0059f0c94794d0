//! The process's one Tracy client.

use std::{
    env,
    ffi::CStr,
    io,
    net::{Ipv4Addr, SocketAddr, TcpListener},
    ops::RangeInclusive,
    panic::Location,
    sync::Mutex,
};

use tracy_client::{Client, sys};

use crate::lock;

/// Tracy takes the first of these that is free, unless `TRACY_PORT` names one.
const PORTS: RangeInclusive<u16> = 8086..=8105;

/// Tracy counts the bytes of a zone's name, function and file together in 16 bits.
const LONGEST_NAME: usize = 1024;

/// Lets Tracy connect, from this machine alone, and returns the address. A later call returns the same.
///
/// The port is `TRACY_PORT`, or else the first free one from 8086. Nothing is recorded while nobody is connected.
///
/// # Errors
///
/// If `TRACY_PORT` is no port or is taken, or if all of Tracy's own ports are.
pub fn start() -> io::Result<SocketAddr> {
    static ADDRESS: Mutex<Option<SocketAddr>> = Mutex::new(None);
    let mut started = lock(&ADDRESS);
    if let Some(address) = *started {
        return Ok(address);
    }
    // The client tells neither which port it took nor that it found none, so its search is made here first.
    let ports = ports()?;
    let is_free = |address: &SocketAddr| TcpListener::bind(address).is_ok();
    let address = ports.clone().map(|port| SocketAddr::from((Ipv4Addr::LOCALHOST, port))).find(is_free);
    let address = address.ok_or_else(|| {
        let (first, last) = ports.into_inner();
        let which = if first == last { format!("port {first}") } else { format!("any port from {first} to {last}") };
        io::Error::new(
            io::ErrorKind::AddrInUse,
            format!("Tracy cannot listen on {which}: set TRACY_PORT to a free one"),
        )
    })?;
    Client::start();
    Ok(*started.insert(address))
}

fn ports() -> io::Result<RangeInclusive<u16>> {
    let Some(text) = env::var_os("TRACY_PORT") else { return Ok(PORTS) };
    match text.to_string_lossy().parse() {
        Ok(port @ 1..) => Ok(port..=port),
        _ => Err(io::Error::new(io::ErrorKind::InvalidInput, format!("TRACY_PORT is {text:?}, which is not a port"))),
    }
}

#[inline]
pub(super) fn is_connected() -> bool {
    Client::is_connected()
}

/// The client, if anyone is listening to it.
#[inline]
pub(super) fn connected() -> Option<Client> {
    Client::running().filter(|_| is_connected())
}

/// The number of the current connection, if there is one. What was sent on another is unknown to this one.
pub(super) fn connection() -> Option<u64> {
    connected()?;
    let (name, file) = ("check connection", file!());
    // Only a zone tells the number.
    // SAFETY: the client is running, it copies the strings, and the zone ends on the thread that began it.
    unsafe {
        let (name, name_size, file_size) = (name.as_ptr().cast(), name.len(), file.len());
        let location = sys::___tracy_alloc_srcloc(line!(), file.as_ptr().cast(), file_size, name, name_size, 0);
        let zone = sys::___tracy_emit_zone_begin_alloc(location, 1);
        sys::___tracy_emit_zone_end(zone);
        (zone.active != 0).then_some(zone.connectionId)
    }
}

pub(super) fn shortened(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}

pub(super) type Span = Option<tracy_client::Span>;

#[inline]
pub(super) fn span(name: &str, at: &Location<'_>) -> Span {
    Some(connected()?.span_alloc(None, shortened(name), at.file(), at.line(), 0))
}

#[inline]
pub(super) fn plot(name: &'static CStr, value: f64) {
    if is_connected() {
        // SAFETY: the client is running, and the name lives for as long as Tracy may ask for it.
        unsafe { sys::___tracy_emit_plot(name.as_ptr(), value) };
    }
}

pub(super) fn plot_bytes(name: &'static CStr, bytes: u64) {
    // The client keeps each format that it is given, to repeat on every connection.
    static FORMATTED: Mutex<Vec<&CStr>> = Mutex::new(Vec::new());
    if !is_connected() {
        return;
    }
    let mut formatted = lock(&FORMATTED);
    if !formatted.contains(&name) {
        formatted.push(name);
        let format = sys::TracyPlotFormatEnum_TracyPlotFormatMemory as i32;
        // SAFETY: as in `plot`.
        unsafe { sys::___tracy_emit_plot_config(name.as_ptr(), format, 1, 1, 0) };
    }
    plot(name, bytes as f64);
}
