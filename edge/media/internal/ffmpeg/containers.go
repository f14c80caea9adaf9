package ffmpeg

// containers are the demuxers that ffmpeg may choose: those for sound or video that read one file
// and nothing else. Playlists (concat, hls, dash, imf), numbered pictures (image2), formats in
// several files (mlv, vobsub), scripts and devices are left out, since they name other files or
// hosts. A demuxer that ffmpeg gains is refused until it is listed. A name that it lacks is harmless.
const containers = `
	3dostr 4xm aa aac aax ac3 ac4 ace acm act adp ads adx aea afc aiff aix alp amr amrnb amrwb anm apac apc ape apm
	aptx aptx_hd apv argo_asf argo_brp argo_cvg asf ast au av1 avi avr avs avs2 avs3 bethsoftvid bfi bfstm bink binka
	bit bmv boa bonk brstm c93 caf cavsvideo cdg cdxl cine codec2 daud dcstr derf dfa dfpwm dhav dirac dnxhd dsf
	dsicin dss dts dtshd dv dxa ea ea_cdata eac3 epaf evc film_cpk filmstrip flac flic flv fsb fwse g722 g723_1 g729
	gdv genh gsm gxf h261 h263 h264 hca hcom hevc hnm iamf idcin iff ifv ilbc ingenient ipmovie ipu ircam iss iv8 ivf
	ivr jv kux kvag laf lc3 libopenmpt live_flv lmlm4 loas luodat lvf lxf m4v matroska mca mgsts mjpeg mlp mm mmf
	mods moflex mov mp3 mpc mpc8 mpeg mpegts mpegvideo mpjpeg msf mtaf mtv musx mv mvi mxf mxg nc nistsphere nsp nsv
	nut nuv obu ogg oma osq paf pmp pp_bnk psxstr pva pvf qcp qoa r3d redspark rka rl2 rm roq rpl rsd rso sbc scd
	sdr2 sds sdx ser sga shn siff simbiosis_imx sln smjpeg smk smush sol sox spdif svag svs swf tak thp tmv truehd
	tta ty usm vag vc1 vc1test vividas vivo vmd voc vpk vqf vvc w64 wady wav wavarc wc3movie wsaud wsd wsvqa wtv wv
	wve xa xmd xmv xvag xwma yop yuv4mpegpipe`
