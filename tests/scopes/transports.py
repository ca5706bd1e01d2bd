"""VXI-11 and LeCroy's VICP on loopback, in front of a fake instrument."""

import contextlib
import os
import socket
import struct
import threading


class _Server:
    def __init__(self, instrument, host, port):
        self._instrument = instrument
        self._listener = socket.create_server((host, port))
        threading.Thread(target=self._serve, daemon=True).start()

    def close(self):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._listener.close()

    def _serve(self):
        with contextlib.suppress(OSError):
            while True:
                connection, _ = self._listener.accept()
                with contextlib.suppress(OSError), connection, connection.makefile("rb") as stream:
                    while stream.peek(1):
                        connection.sendall(self._reply_to_next(stream))

    def _reply_to_next(self, stream):
        raise NotImplementedError


class Vxi11(_Server):
    """The core channel, as ONC RPC over TCP. `reads` has the flags of each device_read."""

    _CREATE_LINK, _WRITE, _READ, _CLEAR = 10, 11, 12, 15
    _COUNT, _CHARACTER, _END = 1, 2, 4  # why a read has ended
    STOP_AT_CHARACTER = 0x80
    _LAST_FRAGMENT = 1 << 31

    def __init__(self, instrument):
        super().__init__(instrument, "127.0.0.1", 0)
        # With a port, the client asks no port mapper.
        self.resource = f"TCPIP::127.0.0.1,{self._listener.getsockname()[1]}::INSTR"
        self.reads, self.unread = [], b""

    def _reply_to_next(self, stream):
        call = stream.read(int.from_bytes(stream.read(4)) & ~self._LAST_FRAGMENT)
        number, procedure = struct.unpack_from(">I16xI", call)
        reply = struct.pack(">6I", number, 1, 0, 0, 0, 0) + self._result(procedure, call[40:])
        return (len(reply) | self._LAST_FRAGMENT).to_bytes(4) + reply

    def _result(self, procedure, arguments):
        match procedure:
            case self._CREATE_LINK:
                return struct.pack(">4I", 0, 1, 0, 1 << 20)
            case self._WRITE:
                (length,) = struct.unpack_from(">16xI", arguments)
                self.unread += self._instrument.respond(arguments[20:][:length].decode().strip())
                return struct.pack(">2I", 0, length)
            case self._READ:
                return self._read(*struct.unpack(">4xI8xII", arguments))
            case self._CLEAR:
                self.unread = b""
        return bytes(4)

    def _read(self, count, flags, character):
        self.reads.append(flags)
        content, reason = self.unread[:count], 0
        if flags & self.STOP_AT_CHARACTER and character in content:
            content, reason = content[: content.index(character) + 1], self._CHARACTER
        self.unread = self.unread[len(content) :]
        reason |= self._COUNT * (len(content) == count) | self._END * (not self.unread)
        return struct.pack(">3I", 0, reason, len(content)) + content + bytes(-len(content) % 4)


class Vicp(_Server):
    _HEADER = struct.Struct(">BBBxI")  # what it is, version, sequence number, length
    _DATA_AND_END = 0x81

    def __init__(self, instrument):
        # The client's port is fixed, so each process takes a loopback address of its own.
        host = socket.inet_ntoa((127 << 24 | 1 << 23 | os.getpid()).to_bytes(4))
        super().__init__(instrument, host, 1861)
        self.resource = f"VICP::{host}::INSTR"

    def _reply_to_next(self, stream):
        _, _, number, length = self._HEADER.unpack(stream.read(self._HEADER.size))
        line = stream.read(length).decode().strip()
        answer = line and self._instrument.respond(line)
        return (
            self._HEADER.pack(self._DATA_AND_END, 1, number, len(answer)) + answer
            if answer
            else b""
        )
