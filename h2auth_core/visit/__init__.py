"""Runs the protocol on asyncio, over a transport, a microphone and a store."""
