//! Times the builder beside meshoptimizer's `clod_build`, on a rock of a million triangles, and alone on awkward inputs.
//!
//! `RAYON_NUM_THREADS` limits the builder's threads. `clod_build` has one.

use std::time::Instant;

use cairn_meshlet::model::{Model, ModelMesh};
use cairn_meshlet::{BuildOptions, Mesh, Triangles};
use meshopt::{ClodMesh, VertexDataAdapter};

#[expect(dead_code, reason = "the tests use the other shapes")]
#[path = "../tests/it/shapes.rs"]
mod shapes;

/// The least of three runs.
fn seconds(mut run: impl FnMut()) -> f64 {
    let time = |_| {
        let start = Instant::now();
        run();
        start.elapsed().as_secs_f64()
    };
    (0..3).map(time).fold(f64::MAX, f64::min)
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (rock, options) = (shapes::rock(1, 289), BuildOptions::default());
    let positions = VertexDataAdapter::new(bytemuck::cast_slice(&rock.positions), 12, 0)?;
    let config = meshopt::ClodConfig { max_vertices: 64, ..meshopt::clod_default_config(124) };
    let theirs = seconds(|| meshopt::clod_build(config, &ClodMesh::new(&rock.indices, &positions), |_, _| 0));
    let ours = seconds(|| _ = Mesh::build(&rock, &options).expect("the rock is valid"));
    println!("clod_build, positions only:  {theirs:.3} s");
    println!(
        "Mesh::build on {:2} threads:   {ours:.3} s, {:.2} times as fast",
        rayon::current_num_threads(),
        theirs / ours
    );

    let patches = (0..rock.indices.len() / 3).map(|triangle| (triangle / 200) as u16).collect();
    let many = |count, boxes| (0..count).map(|seed| shapes::rubble(seed, boxes)).collect();
    let inputs: [(&str, &dyn Fn() -> Vec<Triangles>); 6] = [
        ("the rock in 5,000 materials", &|| vec![Triangles { materials: Vec::clone(&patches), ..rock.clone() }]),
        ("the rock unwelded and flat", &|| vec![shapes::faceted(&rock)]),
        ("a million loose triangles", &|| vec![shapes::leaves(1, 500_000, 4.0)]),
        ("a tangle of 100,000", &|| vec![shapes::tangle(1, 100_000)]),
        ("100,000 meshes of two boxes", &|| many(100_000, 2)),
        ("10,000 meshes of ten boxes", &|| many(10_000, 10)),
    ];
    for (name, make) in inputs {
        let meshes = make().into_iter().map(|mesh| ModelMesh::new("", mesh, Vec::new())).collect();
        let (model, start) = (Model { meshes, ..Model::default() }, Instant::now());
        model.build(&options, |_| {})?;
        println!("{name:28} {:.3} s", start.elapsed().as_secs_f64());
    }
    Ok(())
}
