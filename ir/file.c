/* SPDX-License-Identifier: MIT */
#include <errno.h>
#include <math.h>
#include <sndfile.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "ir/ir.h"

/* libsndfile takes a WAV file that was cut short for a shorter one. A pipe's has no length. */
static bool is_cut_short(SNDFILE *file, off_t file_bytes)
{
	SF_CHUNK_INFO chunk = { .id = "data", .id_size = 4 };
	SF_CHUNK_ITERATOR *data = sf_get_chunk_iterator(file, &chunk);

	return data && sf_get_chunk_size(data, &chunk) == SF_ERR_NO_ERROR &&
	       chunk.datalen > file_bytes && chunk.datalen < INT32_MAX / 2;
}

static int check_format(const SF_INFO *info, const char *path, struct fault *fault)
{
	if (info->channels != 1 && info->channels != 2 && info->channels != 4)
		return fault_set(fault, -EBADMSG,
		                 "%s has %d channels, and an impulse response has 1, 2 or 4", path,
		                 info->channels);
	if (info->frames > IR_MAX_FRAMES)
		return fault_set(
			fault, -EFBIG,
			"%s is longer than the limit of %d samples for an impulse response", path,
			IR_MAX_FRAMES);
	return 0;
}

static int read_samples(struct ir *ir, SNDFILE *file, const SF_INFO *info, const char *path,
                        struct fault *fault)
{
	*ir = (struct ir){
		calloc((size_t)(info->frames + 1) * (size_t)info->channels, sizeof(float)),
		(size_t)info->frames, (uint32_t)info->channels, (uint32_t)info->samplerate
	};
	if (!ir->samples)
		return fault_cannot(fault, -ENOMEM, "read", path);
	if (sf_readf_float(file, ir->samples, info->frames) != info->frames)
		return fault_set(fault, -EBADMSG, "%s is damaged or cut short", path);
	for (size_t i = 0; i < ir->frames * ir->channels; i++)
		if (!isfinite(ir->samples[i]))
			return fault_set(fault, -EBADMSG, "%s is damaged: a sample is not a number",
			                 path);
	return ir_energy(ir) > 0 ? 0 : fault_set(fault, -EBADMSG, "%s holds only silence", path);
}

int ir_read(struct ir *ir, const char *path, struct fault *fault)
{
	SF_INFO info = { 0 };
	struct stat status;

	*ir = (struct ir){ 0 };
	if (stat(path, &status) < 0)
		return fault_cannot(fault, -errno, "read", path);
	if (!S_ISREG(status.st_mode))
		return fault_set(fault, -EINVAL, "%s is not a regular file", path);

	SNDFILE *file = sf_open(path, SFM_READ, &info);

	if (!file)
		return fault_set(fault, -EBADMSG, "cannot read %s as audio: %s", path,
		                 sf_strerror(NULL));

	int res = check_format(&info, path, fault);

	if (res == 0 && is_cut_short(file, status.st_size))
		res = fault_set(fault, -EBADMSG, "%s is cut short", path);
	if (res == 0)
		res = read_samples(ir, file, &info, path, fault);
	sf_close(file);
	return res;
}

void ir_free(struct ir *ir)
{
	free(ir->samples);
	*ir = (struct ir){ 0 };
}

double ir_energy(const struct ir *ir)
{
	double most = 0;

	for (size_t c = 0; c < ir->channels; c++) {
		double energy = 0;

		for (size_t i = c; i < ir->frames * ir->channels; i += ir->channels)
			energy += (double)ir->samples[i] * ir->samples[i];
		most = fmax(most, energy);
	}
	return most;
}
