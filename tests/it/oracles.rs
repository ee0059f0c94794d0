//! The oracles themselves: right on what can be worked out by hand, and able to fail.

use cairn_meshlet::model::Projection;
use cairn_tests::depth::Depth;
use cairn_tests::reference::Reference;
use cairn_tests::scenes::{self, FOV, camera, placed};
use cairn_tests::shapes;
use glam::{DAffine3, DVec3, UVec2};

const SIZE: UVec2 = UVec2::new(64, 48);

#[test]
fn reference_puts_a_wall_where_it_belongs() {
    let mut model =
        scenes::model([shapes::wall(3)], [(0, placed([1.0, 1.0, -5.0], 1.0))], camera(DVec3::ZERO, -DVec3::Z));
    model.cameras[0].projection = Projection::Orthographic { height: 4.0, near: 1.0, far: 9.0 };
    let depth = Reference::draw(&model, &model.cameras[0], SIZE).depth();
    assert_eq!((depth.covered(), depth.at(32, 0), depth.at(55, 23)), (24 * 24, 5.0, 5.0));

    model.instances[0].transform *= DAffine3::from_rotation_y(3.0);
    assert_eq!(Reference::draw(&model, &model.cameras[0], SIZE).depth().covered(), 0, "its back shows");
}

#[test]
fn reference_follows_a_floor_from_behind_the_camera() {
    let model = scenes::model([shapes::floor(1)], [(0, placed([0.0, -1.0, 0.0], 1e4))], camera(DVec3::ZERO, -DVec3::Z));
    let depth = Reference::draw(&model, &model.cameras[0], SIZE).depth();
    assert_eq!(depth.coverage(), 0.5);
    assert!((depth.at(5, 47) - 24.0 / 23.5 / (FOV / 2.0).tan()).abs() < 1e-5);
}

#[test]
fn closed_shapes_face_outwards() {
    for shape in [shapes::cube(), shapes::sphere(4), shapes::rock(1, 8), shapes::knot(60, 10)] {
        let mut model = scenes::model([shape], [(0, DAffine3::IDENTITY)], camera([1.0, 2.0, 3.0], DVec3::ZERO));
        let fronts = Reference::draw(&model, &model.cameras[0], SIZE).depth();
        model.materials[0].double_sided = true;
        assert!(fronts.covered() > 100);
        fronts.assert_identical(&Reference::draw(&model, &model.cameras[0], SIZE).depth(), "both sides");
    }
}

/// A wall that fills the picture, and the same with one pixel missing.
fn whole_and_holed() -> (Reference, Depth) {
    let model = scenes::model([shapes::wall(1)], [(0, placed([0.0, 0.0, -1.0], 9.0))], camera(DVec3::ZERO, -DVec3::Z));
    let whole = Reference::draw(&model, &model.cameras[0], SIZE);
    let mut holed = whole.depth();
    holed.distances[1000] = f32::INFINITY;
    (whole, holed)
}

#[test]
#[should_panic = "1 of 3072 pixels differ from the reference"]
fn one_hole_fails_against_the_reference() {
    let (whole, holed) = whole_and_holed();
    whole.assert_matched_by(&holed, "");
}

#[test]
#[should_panic = "1 of 3072 pixels are holes"]
fn one_hole_fails_between_rasterizers() {
    let (whole, holed) = whole_and_holed();
    holed.assert_agrees(&whole.depth(), "");
}

#[test]
fn quality_counts_holes_and_what_moved_more_than_two_pixels() {
    let (whole, mut drawn) = whole_and_holed();
    (drawn.distances[0], drawn.distances[1]) = (1.015, 1.025);
    assert_eq!(drawn.quality(&whole.depth(), 0.01), 3070.0 / 3072.0);
}
