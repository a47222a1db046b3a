"""The shipped models, as plain numbers that `h2auth train` writes, and their inference.

They were fitted to simulated scenes that hold sound from the Drone detection dataset (Svanström,
Englund and Alonso-Fernandez, CC0), Drone-Tracking (Gunhoo Park, MIT), DN_Synthesis_2.0 (Carlos
Ramos Romero, University of Salford, MIT) and ESC-10 (Karol J. Piczak, CC BY 3.0), and loudspeaker
responses by Adventure Kid (CC BY 4.0) and Conner (MIT).

The witness that sees also learnt from that first dataset's frames and Piero Toffanin's aerial
stills (BSD 2-Clause). Its layers have a licence of their own, in `seen_layers.LICENSE`.
"""
