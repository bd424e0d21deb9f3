/* SPDX-License-Identifier: MIT */
#include "render/tags.h"

#include <errno.h>
#include <libavutil/avstring.h>
#include <stdbool.h>

#include "base/array.h"

/* Names that begin so describe the old encoding or the old loudness. */
static const char *const outdated[] = {
	"encoder",  "major_brand", "minor_version", "compatible_brands",    "iTunSMPB",
	"iTunNORM", "replaygain_", "R128_",         "WAVEFORMATEXTENSIBLE", "MP3GAIN_",
};

static bool is_outdated(const char *name)
{
	for (size_t i = 0; i < N_ITEMS(outdated); i++)
		if (av_stristart(name, outdated[i], NULL))
			return true;
	return false;
}

static int read_text(struct tags *tags, const AVDictionary *from)
{
	const AVDictionaryEntry *tag = NULL;
	int res = 0;

	while (res >= 0 && (tag = av_dict_get(from, "", tag, AV_DICT_IGNORE_SUFFIX)))
		if (!is_outdated(tag->key))
			res = av_dict_set(&tags->text, tag->key, tag->value, 0);
	return res;
}

static bool is_cover(const AVStream *stream)
{
	const AVCodecParameters *codec = stream->codecpar;

	return stream->disposition & AV_DISPOSITION_ATTACHED_PIC && codec->width > 0 &&
	       (codec->codec_id == AV_CODEC_ID_MJPEG || codec->codec_id == AV_CODEC_ID_PNG);
}

static int read_cover(struct tags *tags, const AVStream *stream)
{
	tags->cover = av_packet_clone(&stream->attached_pic);
	tags->cover_codec = avcodec_parameters_alloc();
	if (!tags->cover || !tags->cover_codec)
		return -ENOMEM;
	return avcodec_parameters_copy(tags->cover_codec, stream->codecpar);
}

int tags_read(struct tags *tags, const AVFormatContext *from, const AVStream *audio)
{
	int res = read_text(tags, from->metadata);

	/* Ogg has its tags in the stream. Elsewhere, a stream's title is only a track's label. */
	if (res >= 0 && av_match_name(from->iformat->name, "ogg"))
		res = read_text(tags, audio->metadata);
	for (unsigned i = 0; res >= 0 && !tags->cover && i < from->nb_streams; i++)
		if (is_cover(from->streams[i]))
			res = read_cover(tags, from->streams[i]);
	return res;
}

void tags_free(struct tags *tags)
{
	av_dict_free(&tags->text);
	av_packet_free(&tags->cover);
	avcodec_parameters_free(&tags->cover_codec);
}

int tags_add_cover(const struct tags *tags, AVFormatContext *to)
{
	AVStream *stream = avformat_new_stream(to, NULL);

	if (!stream)
		return -ENOMEM;
	stream->disposition = AV_DISPOSITION_ATTACHED_PIC;
	av_dict_set(&stream->metadata, "comment", "Cover (front)", 0);
	return avcodec_parameters_copy(stream->codecpar, tags->cover_codec);
}

int tags_write_cover(const struct tags *tags, AVFormatContext *to)
{
	tags->cover->stream_index = (int)to->nb_streams - 1;
	tags->cover->pts = tags->cover->dts = 0;
	return av_write_frame(to, tags->cover);
}
