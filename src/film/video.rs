//! Where pictures go: a PNG, numbered PNGs, or an MP4 through ffmpeg.

use crate::io;
use crate::model::{Error, Result};
use crate::render::Picture;
use glam::UVec2;
use std::io::{Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const FRAMES_A_SECOND: u64 = 30;

impl Picture {
    /// Red, green and blue for each pixel, row by row from the top.
    pub fn rgb(&self) -> Vec<u8> {
        self.pixels.iter().flat_map(|&[red, green, blue, _]| [red, green, blue]).collect()
    }

    /// Writes it as a PNG.
    pub fn encode(&self, file: impl std::io::Write) -> std::io::Result<()> {
        let mut encoder = png::Encoder::new(file, self.size.x, self.size.y);
        encoder.set_color(png::ColorType::Rgb);
        encoder.set_source_srgb(png::SrgbRenderingIntent::Perceptual);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&self.rgb())?;
        Ok(writer.finish()?)
    }
}

pub fn write_png(path: &Path, picture: &Picture) -> Result<()> {
    io::replace_file(path, |file| picture.encode(file))
}

pub struct VideoWriter {
    path: PathBuf,
    frames: u64,
    kind: Kind,
}

enum Kind {
    Still,
    Numbered,
    Video(Ffmpeg),
}

impl VideoWriter {
    /// A PNG path with `many` frames gets a number before its extension.
    pub fn open(path: &Path, size: UVec2, many: bool) -> Result<Self> {
        let video = io::has_extension(path, "mp4");
        if !video && !io::has_extension(path, "png") {
            return Err(Error::input(path.display(), "a picture's name must end in .png, and a film's in .mp4"));
        }
        io::check_writable(path)?;
        let kind = match (video, many) {
            (true, _) => Kind::Video(Ffmpeg::start(path, size)?),
            (false, true) => Kind::Numbered,
            (false, false) => Kind::Still,
        };
        Ok(Self { path: path.to_owned(), frames: 0, kind })
    }

    pub fn frames(&self) -> u64 {
        self.frames
    }

    pub fn add(&mut self, picture: &Picture) -> Result<()> {
        match &mut self.kind {
            Kind::Still => write_png(&self.path, picture)?,
            Kind::Numbered => {
                let mut name = self.path.file_stem().unwrap_or_default().to_owned();
                name.push(format!("-{:05}.png", self.frames));
                write_png(&self.path.with_file_name(name), picture)?;
            }
            Kind::Video(ffmpeg) => ffmpeg.add(picture)?,
        }
        self.frames += 1;
        Ok(())
    }

    /// A film takes its name only now, so one that fails leaves the old file.
    pub fn finish(self) -> Result<()> {
        match self.kind {
            Kind::Video(mut ffmpeg) => {
                ffmpeg.wait()?;
                let mut film = std::fs::File::open(&ffmpeg.draft).map_err(Error::file(&self.path))?;
                io::replace_file(&self.path, |file| std::io::copy(&mut film, file).map(drop))
            }
            _ => Ok(()),
        }
    }
}

struct Ffmpeg {
    child: Child,
    draft: tempfile::TempPath,
    complaints: std::fs::File,
}

#[cfg(windows)]
const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;

/// Some builds of ffmpeg lack x264, and their other encoders would smear the stars at their usual bit rate.
fn encoder_options(size: UVec2) -> Vec<String> {
    let listed = Command::new("ffmpeg").args(["-hide_banner", "-encoders"]).stdin(Stdio::null()).output();
    let has = |name: &str| {
        listed.as_ref().is_ok_and(|output| String::from_utf8_lossy(&output.stdout).contains(&format!(" {name} ")))
    };
    // Half a bit for each pixel of each frame.
    let rate = (u64::from(size.element_product()) * FRAMES_A_SECOND / 2).to_string();
    let options = match () {
        _ if has("libx264") => ["-c:v", "libx264", "-crf", "17"],
        _ if has("libopenh264") => ["-c:v", "libopenh264", "-b:v", &rate],
        _ => ["-c:v", "mpeg4", "-q:v", "1"],
    };
    options.map(str::to_owned).into()
}

impl Ffmpeg {
    fn start(path: &Path, size: UVec2) -> Result<Self> {
        if size % 2 != UVec2::ZERO {
            return Err(Error::input("`size`", "an MP4's width and height must be even"));
        }
        // An absolute path cannot be taken for an option or a protocol.
        let folder = std::path::absolute(path).map_err(Error::file(path))?.with_file_name("");
        let draft = tempfile::Builder::new().prefix(".holmberg").tempfile_in(folder).map_err(Error::file(path))?;
        let draft = draft.into_temp_path();
        let complaints = tempfile::tempfile().map_err(Error::file(path))?;
        let mut command = Command::new("ffmpeg");
        // The filter tags the stream in newer versions of ffmpeg, and the options in older ones.
        let colours = "scale=out_color_matrix=bt709,setparams=color_primaries=bt709:color_trc=iec61966-2-1";
        command
            .args(["-y", "-v", "error", "-f", "rawvideo", "-pixel_format", "rgba"])
            .args(["-video_size", &format!("{}x{}", size.x, size.y), "-framerate", &FRAMES_A_SECOND.to_string()])
            .args(["-i", "-", "-vf", colours, "-colorspace", "bt709", "-pix_fmt", "yuv420p"])
            .args(["-color_primaries", "bt709", "-color_trc", "iec61966-2-1"])
            .args(encoder_options(size))
            .args(["-movflags", "+faststart", "-f", "mp4"])
            .arg(&draft)
            .stdin(Stdio::piped())
            .stdout(Stdio::null())
            .stderr(complaints.try_clone().map_err(Error::file(path))?);
        // Ctrl-C is ours to answer, by finishing the film.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        #[cfg(windows)]
        std::os::windows::process::CommandExt::creation_flags(&mut command, CREATE_NEW_PROCESS_GROUP);
        let child = command.spawn().map_err(|cause| {
            let advice = "install it, or name a .png and give `frames` for numbered pictures";
            Error::input(path.display(), format!("an MP4 needs ffmpeg, which could not be started ({cause}); {advice}"))
        })?;
        Ok(Self { child, draft, complaints })
    }

    fn add(&mut self, picture: &Picture) -> Result<()> {
        match self.child.stdin.as_mut().map(|input| input.write_all(picture.pixels.as_flattened())) {
            Some(Ok(())) => Ok(()),
            _ => self.wait().and(Err(Error::input("ffmpeg", "it stopped taking frames"))),
        }
    }

    fn wait(&mut self) -> Result<()> {
        if self.child.wait().is_ok_and(|status| status.success()) {
            return Ok(());
        }
        let mut said = Vec::new();
        self.complaints.rewind().and_then(|()| self.complaints.read_to_end(&mut said)).ok();
        Err(Error::input("ffmpeg failed", String::from_utf8_lossy(&said).trim()))
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        self.child.kill().and_then(|()| self.child.wait()).ok();
    }
}
