//! The flags for profiling, and what the program says when it has no device or port.

use std::{
    io::{BufRead, BufReader},
    net::{Ipv4Addr, TcpListener, TcpStream},
    process::Stdio,
    time::Duration,
};

use tempfile::tempdir;

use crate::{city, read_json};

const QUICK: &str = "-o p.png --size 32x18 --view normals";

fn listen() -> (TcpListener, String) {
    let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let port = listener.local_addr().unwrap().port().to_string();
    (listener, port)
}

#[test]
fn the_statistics_have_every_pass_with_its_time_and_invocations() {
    let folder = tempdir().unwrap();
    let arguments = format!("{QUICK} --stats s.json --dump-graph g.json --pipeline-statistics");
    assert!(city(folder.path(), &arguments).status().unwrap().success());
    let (stats, graph) = (read_json(&folder.path().join("s.json")), read_json(&folder.path().join("g.json")));

    let passes = stats["times"]["passes"].as_array().unwrap();
    assert_eq!(graph["summary"]["passes"], passes.len());
    let geometry = passes.iter().filter(|pass| pass["scope"].as_str().unwrap().starts_with("geometry"));
    let sum: f64 = geometry.map(|pass| pass["gpu_ms"].as_f64().unwrap()).sum();
    assert!(sum > 0.0 && (sum - stats["geometry_ms"].as_f64().unwrap()).abs() < 1e-6, "{stats}");
    let resolve = passes.iter().find(|pass| pass["name"] == "resolve").unwrap();
    assert!(resolve["statistics"]["compute_invocations"].as_u64().unwrap() >= 32 * 18);
}

#[test]
fn tracy_listens_where_the_program_says() {
    let (folder, port) = (tempdir().unwrap(), listen().1);
    let mut program = city(folder.path(), &format!("{QUICK} --wait-for-tracy"));
    let mut program = program.env("TRACY_PORT", &port).stderr(Stdio::piped()).spawn().unwrap();
    let line = BufReader::new(program.stderr.take().unwrap()).lines().next().unwrap().unwrap();
    let address = format!("127.0.0.1:{port}");
    let answers = (0..3000).any(|_| {
        std::thread::sleep(Duration::from_millis(10));
        TcpStream::connect(&address).is_ok()
    });
    program.kill().unwrap();
    program.wait().unwrap();
    assert!(answers && line.starts_with("Tracy 0.") && line.ends_with(&address), "{line}");
}

#[test]
fn a_missing_port_or_driver_gets_status_1_and_one_message() {
    let (folder, (_taken, port)) = (tempdir().unwrap(), listen());
    for (flag, variable, value, cause) in [
        ("--tracy", "TRACY_PORT", &*port, &*format!("Tracy cannot listen on port {port}")),
        ("--tracy", "TRACY_PORT", "door", r#"TRACY_PORT is "door""#),
        ("", "VK_DRIVER_FILES", "no-such-driver.json", "no Vulkan driver is installed"),
    ] {
        let output = city(folder.path(), &format!("{QUICK} {flag}")).env(variable, value).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = message.lines().filter(|line| line.starts_with("error: ")).collect();
        assert!(output.status.code() == Some(1) && errors.len() == 1 && errors[0].contains(cause), "{message}");
    }
}
