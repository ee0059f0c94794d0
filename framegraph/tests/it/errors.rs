//! Mistakes and failures give errors that say where, and the next frame works.

use std::cell::Cell;

use ash::vk;
use cairn_framegraph::*;
use cairn_framegraph_check::{Spy, fake, random::World};
use fastrand::Rng;

use crate::{COLOR, SMALL, spied, three_queues};

/// The message of a frame that fails. The frame after it must not.
#[track_caller]
fn refusal(declare: impl FnOnce(&mut Frame<'_>) -> Result<()>) -> String {
    let (spy, mut graph) = spied(GraphDesc { features: Features::default(), ..fake::desc() });
    let mut frame = graph.begin_frame().unwrap();
    let error = declare(&mut frame).and_then(|()| frame.submit()).expect_err("the frame is refused");
    assert_eq!(spy.trace().submits().count(), 0);
    assert!(graph.last_plan().is_none());

    let mut frame = graph.begin_frame().unwrap();
    let mut buffer = frame.buffer("next", SMALL);
    frame.pass("next").keep().overwrite(&mut buffer, Transfer);
    frame.submit().unwrap();
    spy.trace().check().unwrap();
    error.to_string()
}

#[test]
fn a_read_before_a_write_names_the_pass_the_resource_and_their_lines() {
    let line = line!();
    let message = refusal(|frame| {
        let lights = frame.buffer("lights", SMALL);
        let mut pass = frame.pass("shade");
        pass.read(&lights, Storage(COMPUTE));
        Ok(())
    });
    let (file, declared, read) = (file!(), line + 2, line + 4);
    let wanted =
        format!("pass `shade` ({file}:{read}) reads `lights` ({file}:{declared}) before anything has written it");
    assert_eq!(message, wanted);
}

type Mistake = fn(&mut Frame<'_>, &mut ImageHandle);

#[test]
fn mistakes_with_images_are_named() {
    fn other(frame: &mut Frame<'_>, desc: ImageDesc) -> ImageHandle {
        frame.image("other", desc)
    }
    let cases: [(&str, Mistake); 12] = [
        ("before anything has written", |frame, image| {
            frame.pass("first").overwrite(image.mip_mut(0), Transfer);
            frame.pass("culprit").read(image, Transfer);
        }),
        ("before anything has written", |frame, image| _ = frame.pass("culprit").color(image, Load::Keep)),
        ("another layout", |frame, image| {
            let mut pass = frame.pass("culprit");
            pass.color(&mut *image, Load::Discard);
            pass.read(image, Sampled(FRAGMENT));
        }),
        ("already renders", |frame, image| {
            let mut pass = frame.pass("culprit");
            pass.color(&mut *image, Load::Discard);
            pass.color(image, Load::Discard);
        }),
        ("use `modify`", |frame, image| {
            let mut pass = frame.pass("culprit");
            pass.overwrite(&mut *image, Storage(COMPUTE));
            pass.read(image, Storage(COMPUTE));
        }),
        ("another access", |frame, image| {
            let mut pass = frame.pass("culprit");
            pass.modify(image.mip_mut(1), Storage(COMPUTE));
            pass.read(image, Storage(COMPUTE));
        }),
        ("no such mips", |frame, image| _ = frame.pass("culprit").overwrite(image.mip_mut(u32::MAX), Transfer)),
        ("no such mips", |frame, image| _ = frame.pass("culprit").color(image.part_mut().layer(1), Load::Discard)),
        ("format does not suit", |frame, image| _ = frame.pass("culprit").depth(image, DepthLoad::Discard)),
        ("mesh shaders", |frame, image| _ = frame.pass("culprit").overwrite(image, Storage(TASK | MESH))),
        ("size differs", |frame, image| {
            let mut other = other(frame, COLOR);
            let mut pass = frame.pass("culprit");
            pass.color(&mut other, Load::Discard);
            pass.color(image.mip_mut(1), Load::Discard);
        }),
        ("many samples to one", |frame, image| {
            let mut other = other(frame, COLOR);
            let mut pass = frame.pass("culprit");
            let source = pass.color(&mut other, Load::Discard);
            pass.resolve(source, image);
        }),
    ];
    for (wanted, mistake) in cases {
        let message = refusal(|frame| {
            let mut image = frame.image("victim", COLOR.mips(2));
            mistake(frame, &mut image);
            Ok(())
        });
        assert!([wanted, "`culprit`", "`victim`", file!()].iter().all(|part| message.contains(part)), "{message}");
    }
}

#[test]
fn impossible_descriptions_are_refused() {
    let descs = [
        ImageDesc::d2(COLOR.format, 0, 4),
        ImageDesc::d2(COLOR.format, u32::MAX, u32::MAX).full_mips(),
        ImageDesc::d2(vk::Format::UNDEFINED, 4, 4),
        ImageDesc::d3(COLOR.format, 4, 4, 4).layers(2),
        ImageDesc::cube(COLOR.format, 4).layers(7),
        COLOR.mips(0),
        COLOR.mips(256),
        COLOR.layers(1 << 16),
        COLOR.layers(4096),
        COLOR.samples(vk::SampleCountFlags::TYPE_64),
        COLOR.samples(vk::SampleCountFlags::TYPE_4).mips(2),
    ];
    for desc in descs {
        let as_transient = refusal(|frame| {
            let mut image = frame.image("odd", desc);
            frame.pass("use").keep().overwrite(&mut image, Transfer);
            Ok(())
        });
        let usage = vk::ImageUsageFlags::SAMPLED;
        let as_long_lived = refusal(|frame| frame.device().create_image("odd", desc.usage(usage)).map(drop));
        assert!(as_transient.starts_with("`odd`") && as_long_lived.starts_with("`odd`"), "{as_transient}");
    }
    let huge = refusal(|frame| frame.device().create_buffer("huge", BufferDesc::bytes(u64::MAX)).map(drop));
    assert!(huge.contains("largest buffer"), "{huge}");
    assert!(refusal(|frame| frame.stage(usize::MAX).map(drop)).contains("largest buffer"));
}

#[test]
fn transfers_out_of_bounds_and_missing_usages_are_refused() {
    let buffer = |frame: &mut Frame<'_>| frame.buffer("small", BufferDesc::bytes(8));
    let upload = refusal(|frame| {
        let mut buffer = buffer(frame);
        frame.upload(&mut buffer, u64::MAX, &[0; 2])
    });
    let read_back = refusal(|frame| {
        let buffer = buffer(frame);
        frame.read_back(&buffer, 4..9).map(drop)
    });
    assert!(upload.contains("do not fit") && read_back.contains("do not fit"));
    let texels = refusal(|frame| {
        let mut image = frame.image("image", COLOR);
        frame.upload_image(&mut image, &[0; 3])
    });
    assert!(texels.contains("takes 16384 bytes"), "{texels}");
    let usage = refusal(|frame| {
        let image = frame.import(&frame.device().create_image("texture", COLOR.usage(vk::ImageUsageFlags::SAMPLED))?);
        frame.read_back_image(&image).map(drop)
    });
    assert!(usage.contains("without the usage TRANSFER_SRC"), "{usage}");
}

#[test]
fn what_belongs_to_another_frame_or_pass_is_refused() {
    let (_spy, mut other) = spied(fake::desc());
    let mut stale = other.begin_frame().unwrap().buffer("old", SMALL);
    let declared = format!("another frame, declared at {}:{}", file!(), line!() - 1);
    let foreign = other.device().create_buffer("foreign", SMALL).unwrap();

    let in_a_pass = refusal(|frame| {
        frame.pass("late").overwrite(&mut stale, Transfer);
        Ok(())
    });
    assert!(in_a_pass.starts_with("`late`") && in_a_pass.ends_with(&declared), "{in_a_pass}");
    assert!(refusal(|frame| frame.upload(&mut stale, 0, &[1])).ends_with(&declared));
    let imported = refusal(|frame| {
        frame.import(&foreign);
        Ok(())
    });
    assert!(imported.contains("another graph"));
    let borrowed = refusal(|frame| {
        let mut buffer = frame.buffer("buffer", SMALL);
        let target = frame.pass("owner").keep().overwrite(&mut buffer, Transfer);
        frame
            .pass("thief")
            .keep()
            .record(move |cx| -> Result<(), String> { Err(format!("got {:?}", cx.buffer(target))) });
        Ok(())
    });
    assert!(borrowed.contains("`thief`") && borrowed.contains("did not declare"), "{borrowed}");
}

#[test]
fn running_out_of_memory_names_the_largest_transient() {
    let (spy, mut graph) = spied(fake::desc());
    let mut frame = graph.begin_frame().unwrap();
    for (name, size) in [("small", 64), ("greedy", 1 << 20)] {
        let mut buffer = frame.buffer(name, BufferDesc::bytes(size));
        frame.pass("use").keep().overwrite(&mut buffer, Transfer);
    }
    spy.fail_after(0);
    assert!(matches!(frame.submit(), Err(Error::OutOfMemory { resource }) if resource.name == "greedy"));
}

#[test]
fn a_failure_at_any_allocation_is_survived_and_leaks_nothing() {
    for (seed, desc) in (0..6).zip([fake::desc, three_queues].into_iter().cycle()) {
        for calls in 0.. {
            let spy = Spy::new(desc().device);
            spy.fail_after(calls);
            let (mut failures, mut is_torn) = (0, false);
            let mut run = || {
                // SAFETY: the fake driver accepts anything.
                let mut graph = unsafe { spy.graph(desc()) }?;
                let mut world = World::new(&spy, graph.device(), &mut Rng::with_seed(seed))?;
                for shape in [seed, seed, seed + 100, seed] {
                    let before = spy.trace().submits().count();
                    let fails = world.frame(&mut graph, shape).is_err();
                    is_torn |= fails && spy.trace().submits().count() > before;
                    let mut frame = graph.begin_frame()?;
                    let mut buffer = frame.buffer("buffer", SMALL);
                    let ticket = frame.upload(&mut buffer, 0, &[1]).and_then(|()| frame.read_back(&buffer, ..));
                    failures += u32::from(fails) + u32::from(ticket.and_then(|_| frame.submit()).is_err());
                }
                Result::<()>::Ok(())
            };
            let failures = u32::from(run().is_err()) + failures;
            assert_eq!((failures, spy.live()), (u32::from(!spy.is_armed()), 0), "seed {seed}, call {calls}");
            // A frame that stops between two submissions loses the contents of what it imported.
            if !is_torn {
                spy.trace().check().unwrap_or_else(|fault| panic!("seed {seed}, call {calls}: {fault}"));
            }
            if spy.is_armed() {
                assert!(calls > 30);
                break;
            }
        }
    }
}

#[test]
fn a_frame_that_fails_after_waiting_for_a_binary_semaphore_signals_it_again() {
    let (_spy, mut graph) = spied(three_queues());
    let (acquired, mut signalled) = (vk::Handle::from_raw(0xacc), 1);
    let mut frame = graph.begin_frame().unwrap();
    let raw = RawBuffer { buffer: vk::Handle::from_raw(0xb0f), size: 4, address: 0 };
    let mut buffer = frame.import_buffer("host's", raw, State::acquired(acquired));
    frame.pass("write").prefer(Queue::AsyncCompute).overwrite(&mut buffer, Storage(COMPUTE));

    let mut submissions = 0;
    let result = frame.submit_with(|_, info| {
        submissions += 1;
        if submissions == 2 {
            assert_eq!(signalled, 0);
            return Err(vk::Result::ERROR_OUT_OF_HOST_MEMORY);
        }
        let count = |first: *const vk::SemaphoreSubmitInfo<'_>, count: u32| {
            // SAFETY: a submission points to as many as it counts.
            (0..count as usize).filter(|&index| unsafe { *first.add(index) }.semaphore == acquired).count()
        };
        signalled += count(info.p_signal_semaphore_infos, info.signal_semaphore_info_count);
        signalled -= count(info.p_wait_semaphore_infos, info.wait_semaphore_info_count);
        Ok(())
    });
    assert_eq!((result.is_err(), signalled), (true, 1));
}

#[test]
fn mips_of_depth_that_would_be_packed_out_of_alignment_are_refused() {
    let (_spy, mut graph) = spied(fake::desc());
    let mut frame = graph.begin_frame().unwrap();
    let mut depth = frame.image("depth", ImageDesc::d2(vk::Format::D16_UNORM, 3, 3).mips(2));
    assert!(frame.upload_image(&mut depth, &[0; 20]).unwrap_err().to_string().contains("one mip at a time"));
    frame.upload_image(depth.mip_mut(1), &[0; 2]).unwrap();
}

#[test]
fn an_abandoned_frame_drops_its_bodies_and_tells_its_tickets() {
    let (_spy, mut graph) = spied(fake::desc());
    let (captured, undone) = (std::rc::Rc::new(()), Cell::new(0));
    let tickets = [false, true].map(|submits| {
        let mut frame = graph.begin_frame().unwrap();
        let mut buffer = frame.buffer("buffer", SMALL);
        frame.fill(&mut buffer, 0);
        let clone = captured.clone();
        frame.pass("culled").record(move |_| drop(clone));
        frame.on_abandon(|| undone.set(undone.get() + 1));
        let ticket = frame.read_back(&buffer, ..).unwrap();
        assert!(matches!(ticket.wait(), Err(Error::NotSubmitted { .. })), "waiting on an open frame must not hang");
        submits.then(|| frame.submit().unwrap());
        ticket
    });
    assert_eq!((undone.get(), std::rc::Rc::strong_count(&captured)), (1, 1));
    assert!(tickets[1].poll().unwrap().is_none());
    assert!(matches!(tickets[0].wait(), Err(Error::NotSubmitted { frame: 1 })));
    assert_eq!(tickets[1].wait().unwrap().len(), 1024);
}
