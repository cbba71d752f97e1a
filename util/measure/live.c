// SPDX-License-Identifier: GPL-2.0-or-later
#include "measure/live.h"

#include "machine/mapped-file.h"
#include "synthesize/tracing-data.h"
#include "sys/kernel.h"

/* What a recording's table of build-ids would say of the code that has no file. */
static void identify_running_code(struct machine *machine)
{
	AUTO_ELF struct elf_file *vdso = NULL;

	dsos__add_build_id(&machine->dsos,
			   &(struct build_id_record){ kernel__build_id(), KERNEL_NAME,
						      .cpumode = PERF_RECORD_MISC_KERNEL });
	if (!failed(elf_file__open_image(VDSO_NAME, kernel__vdso(), &vdso)))
		dsos__add_build_id(&machine->dsos,
				   &(struct build_id_record){ vdso->build_id, VDSO_NAME,
							      .cpumode = PERF_RECORD_MISC_USER });
}

struct error *live__open(struct live *live, struct measure_setup *setup,
			 const struct session_options *options, int interval_ms)
{
	live->source.selection = &setup->selection;
	live->source.target = &setup->target;
	live->source.cache = &setup->cache;
	live->source.ring_pages = setup->ring_pages;
	live->source.drain_options = setup->drain;
	live->source.synthesis = setup->synthesis;
	live->source.delay_ms = setup->sampling.delay_ms;
	live->source.interval_ms = interval_ms;
	live->source.kernel_maps.is_live = true;
	source__name_modules(&live->source, &setup->request);
	module_files__cache(&setup->request, &setup->cache);
	TRY(source__open(&live->source));
	TRY(tracing_data__synthesize(&setup->selection, &live->tracing_data));
	TRY(session__open_live(&live->session, options, &setup->selection.events,
			       cursor__of(live->tracing_data.data, live->tracing_data.len)));
	identify_running_code(&live->session.machine);
	live->session.machine.dsos.context.open_mapped =
		options->paths.root ? NULL : mapped_files__open;
	live->session.machine.dsos.context.opener = &live->source.mapped_files;
	live->session.machine.dsos.context.recording_ended = UINT64_MAX;
	return NULL;
}

struct error *live__start(struct live *live, struct measure_setup *setup,
			  const struct session_options *options, int interval_ms)
{
	return live__open(live, setup, options, interval_ms) ?: source__start(&live->source);
}

static struct error *replay_batch(struct live *live)
{
	return replay__batch(&live->replay,
			     cursor__of(live->source.batch.data, live->source.batch.len));
}

struct error *live__attach(struct live *live, struct consumer consumer)
{
	return replay__start(&live->replay, &live->session, consumer) ?: replay_batch(live);
}

/* A loss is reported only with its CPU's next record, so after a large batch counters are asked. */
static void find_losses(struct live *live)
{
	const struct source *source = &live->source;
	u64 id;

	gaps__find_in_batch(&live->session.gaps, &live->session.recording.events,
			    cursor__of(source->batch.data, source->batch.len));
	if (source->batch.len < source->rings.set.all.items->ring.size / 2)
		return;
	vec__resize(&live->lost, source->counters.all.len);
	for (size_t i = 0; i < live->lost.len; i++) {
		const struct counter *counter = &source->counters.all.items[i];
		u64 lost = counter__lost(counter, &id);

		if (lost > live->lost.items[i])
			gaps__add_unreported(&live->session.gaps, counter->cpu,
					     source->latest_time + 1);
		live->lost.items[i] = lost;
	}
}

/* The ring buffers are drained one by one, so a later batch may have an earlier record. */
static struct error *replay_settled(struct live *live, u64 time)
{
	struct buf *held = &live->held;
	struct record record;

	find_losses(live);
	buf__add(held, live->source.batch.data, live->source.batch.len);

	struct cursor rest = cursor__of(held->data, held->len);

	live->settled.len = held->len = 0;
	for (const u8 *at = rest.next;
	     record__read(&rest, &live->session.recording.events, &record); at = rest.next) {
		if (record.time <= time) {
			buf__add(&live->settled, at, rest.next - at);
			continue;
		}
		memmove(held->data + held->len, at, rest.next - at);
		held->len += rest.next - at;
	}
	return replay__batch(&live->replay, cursor__of(live->settled.data, live->settled.len));
}

struct error *live__next_batch(struct live *live)
{
	u64 settled = live->source.latest_time;

	TRY(source__next(&live->source));
	if (!(live->replay.consumer.needs & NEEDS_GAPS))
		return replay_batch(live);
	return replay_settled(live, live->source.run.ended ? UINT64_MAX : settled);
}

void live__close(struct live *live)
{
	replay__free(&live->replay);
	session__close(&live->session);
	source__close(&live->source);
	buf__free(&live->tracing_data);
	buf__free(&live->held);
	buf__free(&live->settled);
	vec__free(&live->lost);
}
