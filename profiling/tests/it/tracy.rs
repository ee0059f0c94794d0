//! The client's side of Tracy, seen through `/proc` and by a stand-in for the server.

use std::{
    fs,
    io::{Read, Write},
    net::{SocketAddr, TcpStream},
    thread::sleep,
    time::{Duration, Instant},
};

use cairn_framegraph::{BufferDesc, Graph};
use cairn_profiling::{Detail, Profiler, tracy};
use cairn_renderer::Features;

use crate::{fill, time, with_profiler};

const PATIENCE: Duration = Duration::from_secs(60);
/// A size whose bytes nothing else in the stream will have.
const ODD_SIZE: u64 = 0x0013_5700;

fn wait_until(mut holds: impl FnMut() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(start.elapsed() < PATIENCE);
        sleep(Duration::from_millis(5));
    }
}

/// The protocol and local address of each of this process's internet sockets, as the kernel spells them.
fn sockets() -> Vec<String> {
    let links = fs::read_dir("/proc/self/fd").unwrap().filter_map(|entry| fs::read_link(entry.ok()?.path()).ok());
    let own: Vec<_> = links.map(|link| link.display().to_string()).collect();
    let of_protocol = |protocol: &str| {
        let table = fs::read_to_string(format!("/proc/self/net/{protocol}")).unwrap_or_default();
        let rows = table.lines().skip(1).map(|row| row.split_whitespace().collect::<Vec<_>>());
        let rows = rows.filter(|row| own.contains(&format!("socket:[{}]", row[9])));
        rows.map(|row| format!("{protocol} {}", row[1])).collect::<Vec<_>>()
    };
    ["tcp", "tcp6", "udp", "udp6"].into_iter().flat_map(of_protocol).collect()
}

fn resident_kib() -> u64 {
    let status = fs::read_to_string("/proc/self/status").unwrap();
    status.split("VmRSS:").nth(1).unwrap().split_whitespace().next().unwrap().parse().unwrap()
}

/// Connects as Tracy does, and decompresses what it is sent.
struct Server {
    stream: TcpStream,
    events: Vec<u8>,
}

impl Server {
    fn connect(address: SocketAddr) -> Self {
        const WELCOME: u8 = 1;
        /// The welcome and the on-demand payload.
        const GREETING_BYTES: usize = 1170 + 16;
        // The client only says whether a protocol version is its own. Tracy 0.14 has 82.
        let mut stream = (82u32..100)
            .find_map(|version| {
                let (mut stream, mut status) = (TcpStream::connect(address).unwrap(), [0]);
                stream.set_read_timeout(Some(PATIENCE)).unwrap();
                stream.write_all(&[b"TracyPrf", &version.to_le_bytes()[..]].concat()).unwrap();
                stream.read_exact(&mut status).unwrap();
                (status == [WELCOME]).then_some(stream)
            })
            .unwrap();
        stream.read_exact(&mut [0; GREETING_BYTES]).unwrap();
        Self { stream, events: Vec::new() }
    }

    fn count(&self, bytes: &[u8]) -> usize {
        self.events.windows(bytes.len()).filter(|window| *window == bytes).count()
    }

    /// Reads until these bytes have come so many times.
    fn expect(&mut self, bytes: &[u8], times: usize) {
        while self.count(bytes) < times {
            let mut size = [0; 4];
            self.stream.read_exact(&mut size).unwrap();
            let mut block = vec![0; u32::from_le_bytes(size) as usize];
            self.stream.read_exact(&mut block).unwrap();
            let events = lz4_flex::block::decompress_with_dict(&block, 256 << 10, &self.events).unwrap();
            self.events.extend(events);
        }
    }
}

fn a_connection_sees_what_happens_while_it_lasts(graph: &mut Graph, profiler: &Profiler, address: SocketAddr) {
    time(graph, profiler, |frame| fill(frame, "unwatched pass", 16));
    let mut server = Server::connect(address);
    time(graph, profiler, |frame| fill(frame, "watched-pass", 16));
    drop(tracy::zone("host's zone"));
    tracy::plot(c"host's plot", 1234.5678);

    server.expect(b"host's zone", 1);
    server.expect(&1234.5678f64.to_le_bytes(), 1);
    server.expect(b"graphics queue", 1);
    server.expect(&ODD_SIZE.to_le_bytes()[..6], 1);
    // Its recording on the CPU, and its run on the GPU.
    server.expect(b"watched-pass", 2);
    assert_eq!(server.count(b"unwatched pass"), 0);
    assert_eq!(server.count(&ODD_SIZE.to_le_bytes()[..6]), 1);

    drop(server);
    // The client notices when it next has something to send.
    wait_until(|| {
        tracy::plot(c"host's plot", 0.0);
        !tracy::is_connected()
    });
}

/// There is one client to a process and it cannot be stopped, so its whole life is one test.
#[test]
fn tracy_is_closed_until_started_and_then_serves_loopback_alone_on_demand() {
    with_profiler(Features::ALL, |graph, profiler| {
        profiler.set_detail(Detail::Scopes);
        let _held = graph.device().create_buffer("held", BufferDesc::bytes(ODD_SIZE)).unwrap();
        time(graph, profiler, |frame| fill(frame, "unwatched pass", 16));
        drop(tracy::zone("too early"));
        assert_eq!(sockets(), [""; 0]);

        let address = tracy::start().unwrap();
        assert_eq!(tracy::start().unwrap(), address);
        wait_until(|| !sockets().is_empty());
        // A broadcast would have its socket by the time that a handshake is answered.
        a_connection_sees_what_happens_while_it_lasts(graph, profiler, address);
        let listener = format!("tcp {:08X}:{:04X}", u32::from_ne_bytes([127, 0, 0, 1]), address.port());
        wait_until(|| sockets() == [listener.as_str()]);

        // If they were kept, these would take over 100 MB.
        let before = resident_kib();
        for _ in 0..1_000_000 {
            drop(tracy::zone("nobody is looking"));
            tracy::plot_bytes(c"host's bytes", 1);
        }
        assert!(resident_kib() < before + 16_000);

        a_connection_sees_what_happens_while_it_lasts(graph, profiler, address);
    });
}
