"""Stand-ins for camera hardware: picture and video files, and a network camera on loopback."""

import contextlib
import io
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import cv2
import numpy
import segno

RED, BLUE, GREY = (0, 0, 255), (255, 0, 0), (128, 128, 128)


def plain(color, size=(320, 240)):
    return numpy.full((size[1], size[0], 3), color, numpy.uint8)


def with_square(left, size=(320, 240)):
    picture = plain(GREY, size)
    picture[60:180, left : left + 80] = 255
    return picture


def with_qr(text, size=(640, 480)):
    png = io.BytesIO()
    segno.make(text, micro=False).save(png, kind="png", scale=10)
    code = decode(png.getvalue())
    picture = plain(GREY, size)
    top, left = (size[1] - code.shape[0]) // 2, (size[0] - code.shape[1]) // 2
    picture[top : top + code.shape[0], left : left + code.shape[1]] = code
    return picture


def encode(picture):
    return cv2.imencode(".jpg", picture)[1].tobytes()


def decode(content):
    return cv2.imdecode(numpy.frombuffer(content, numpy.uint8), cv2.IMREAD_COLOR)


def read_qr(content):
    """Each of OpenCV's detectors misses a few sound codes, and seldom the same ones."""
    picture = decode(content)
    sizes = (picture, cv2.resize(picture, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST))
    detectors = (cv2.QRCodeDetector(), cv2.QRCodeDetectorAruco())
    texts = (detector.detectAndDecode(size)[0] for size in sizes for detector in detectors)
    return next(filter(None, texts), "")


def color_of(content):
    """The nearest of the colours above."""
    mean = decode(content).mean(axis=(0, 1))
    return min((RED, BLUE, GREY), key=lambda color: numpy.abs(mean - color).sum())


def write_video(path, pictures, fps=30):
    height, width = pictures[0].shape[:2]
    writer = cv2.VideoWriter(str(path), cv2.VideoWriter.fourcc(*"MJPG"), fps, (width, height))
    for picture in pictures:
        writer.write(picture)
    writer.release()
    return str(path)


def frames_of(path):
    capture = cv2.VideoCapture(str(path))
    while (frame := capture.read())[0]:
        yield frame[1]


class NetworkCamera(ThreadingHTTPServer):
    """Serves `scene()` as MJPEG at /stream, and as one picture at /still.jpg."""

    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Viewer)
        self.scene = lambda: plain(RED)
        self.on = True
        self.viewers = 0
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.on = False
        self.shutdown()
        self.server_close()


class _Viewer(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_GET(self):
        camera = self.server
        if not camera.on:
            return self.send_error(503)
        self.send_response(200)
        if self.path == "/still.jpg":
            self.send_header("Content-Type", "image/jpeg")
            self.end_headers()
            return self.wfile.write(encode(camera.scene()))
        self.send_header("Content-Type", "multipart/x-mixed-replace; boundary=frame")
        self.end_headers()
        camera.viewers += 1
        with contextlib.suppress(OSError):
            while camera.on:
                jpeg = encode(camera.scene())
                head = f"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: {len(jpeg)}\r\n\r\n"
                self.wfile.write(head.encode() + jpeg + b"\r\n")
                time.sleep(0.1)
        camera.viewers -= 1
