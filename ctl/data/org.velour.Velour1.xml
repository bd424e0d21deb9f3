<!DOCTYPE node PUBLIC "-//freedesktop//DTD D-BUS Object Introspection 1.0//EN"
  "http://www.freedesktop.org/standards/dbus/1.0/introspect.dtd">
<!-- docs/dbus.md describes each member. -->
<node name="/org/velour/Velour1">
  <interface name="org.velour.Velour1">
    <method name="Up">
      <arg type="s" name="engine" direction="in"/>
    </method>
    <method name="Down"/>
    <method name="Reload"/>
    <method name="Get">
      <arg type="s" name="key" direction="in"/>
      <arg type="d" name="value" direction="out"/>
    </method>
    <method name="Set">
      <arg type="a{ss}" name="changes" direction="in"/>
      <arg type="a{sd}" name="values" direction="out"/>
    </method>
    <method name="SetValues">
      <arg type="a{sd}" name="changes" direction="in"/>
      <arg type="a{sd}" name="values" direction="out"/>
    </method>
    <method name="Toggle">
      <arg type="s" name="key" direction="in"/>
      <arg type="b" name="on" direction="out"/>
    </method>
    <method name="Reset">
      <arg type="as" name="keys" direction="in"/>
    </method>
    <method name="Action">
      <arg type="b" name="heeded" direction="out"/>
    </method>
    <method name="ListPresets">
      <arg type="as" name="names" direction="out"/>
    </method>
    <method name="LoadPreset">
      <arg type="s" name="name" direction="in"/>
    </method>
    <method name="SavePreset">
      <arg type="s" name="name" direction="in"/>
    </method>
    <method name="DeletePreset">
      <arg type="s" name="name" direction="in"/>
    </method>
    <method name="NextPreset">
      <arg type="s" name="name" direction="out"/>
    </method>
    <method name="PreviousPreset">
      <arg type="s" name="name" direction="out"/>
    </method>
    <method name="ListDevices">
      <arg type="aa{sv}" name="devices" direction="out"/>
    </method>
    <method name="FindDevice">
      <arg type="s" name="device" direction="in"/>
      <arg type="o" name="object" direction="out"/>
    </method>
    <method name="BindDevice">
      <arg type="s" name="preset" direction="in"/>
      <arg type="s" name="device" direction="in"/>
    </method>
    <method name="UnbindDevice">
      <arg type="s" name="device" direction="in"/>
    </method>
    <method name="OfferBinding">
      <arg type="s" name="preset" direction="in"/>
      <arg type="s" name="node" direction="in"/>
      <arg type="s" name="route" direction="in"/>
      <arg type="b" name="taken" direction="out"/>
    </method>
    <method name="GetCorrection">
      <arg type="s" name="device" direction="in"/>
      <arg type="a{sv}" name="correction" direction="out"/>
    </method>
    <method name="SetCorrection">
      <arg type="s" name="device" direction="in"/>
      <arg type="s" name="source" direction="in"/>
      <arg type="a{sd}" name="values" direction="in"/>
      <arg type="s" name="description" direction="out"/>
    </method>
    <method name="SetResponse">
      <arg type="s" name="device" direction="in"/>
      <arg type="s" name="source" direction="in"/>
      <arg type="s" name="path" direction="in"/>
      <arg type="d" name="gain" direction="in"/>
      <arg type="s" name="description" direction="out"/>
    </method>
    <method name="Undo">
      <arg type="s" name="change" direction="out"/>
    </method>
    <method name="Redo">
      <arg type="s" name="change" direction="out"/>
    </method>
    <method name="Audition">
      <arg type="s" name="preset" direction="in"/>
      <arg type="a{sd}" name="changes" direction="in"/>
    </method>
    <method name="EndAudition"/>
    <method name="ListApps">
      <arg type="aa{sv}" name="apps" direction="out"/>
    </method>
    <method name="ExcludeApp">
      <arg type="s" name="name" direction="in"/>
    </method>
    <method name="IncludeApp">
      <arg type="s" name="name" direction="in"/>
    </method>
    <method name="WatchMeters">
      <arg type="b" name="on" direction="in"/>
    </method>
    <signal name="Louder">
      <arg type="s" name="description"/>
      <arg type="d" name="db"/>
      <arg type="d" name="seconds"/>
    </signal>
    <signal name="Meters">
      <arg type="a{sv}" name="readings"/>
    </signal>
    <property name="Version" type="s" access="read">
      <annotation name="org.freedesktop.DBus.Property.EmitsChangedSignal" value="const"/>
    </property>
    <property name="Server" type="s" access="read"/>
    <property name="Engine" type="s" access="read"/>
    <property name="Up" type="b" access="read"/>
    <property name="Flow" type="s" access="read"/>
    <property name="Enabled" type="b" access="read"/>
    <property name="Preset" type="s" access="read"/>
    <property name="Modified" type="b" access="read"/>
    <property name="Device" type="s" access="read"/>
    <property name="DeviceDescription" type="s" access="read"/>
    <property name="Correction" type="s" access="read"/>
    <property name="Response" type="s" access="read"/>
    <property name="Rate" type="u" access="read"/>
    <property name="Latency" type="d" access="read"/>
    <property name="Problem" type="s" access="read"/>
    <property name="Values" type="a{sd}" access="read"/>
  </interface>
</node>
